package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

func TestCPUHotspot(t *testing.T) {
	const scan = "example.com/lib.equal:3 < example.com/lib.Add:8 < main.load:4 < main.main:2"
	f := wantOf(t, computing(4, 0, scan), "cpu-hotspot in main.load") // more cores are no cure for a dependency's work
	wantCost(t, f, Wall, time.Second)
	wantPlaces(t, f, "example.com/lib.equal", "")

	f = wantOf(t, computing(4, 0, "regexp.compile < regexp.MustCompile < main.parse:4 < main.main:2"),
		"cpu-hotspot in main.parse")
	wantPlaces(t, f, "", "regexp.MustCompile")
	wantAdvice(t, f, "Compile each regexp once")

	wantOf(t, computing(2, 1, "main.hash:4 < main.main:2"), "cpu-hotspot in main.hash")
	wantOf(t, computing(4, 0, "main.hash:4 < main.main:2"), "underused-cores in main.hash (cpu-hotspot)")
}

func cpuProfile(values map[string]time.Duration) Input {
	whole := digest.Profiles{CPU: profileOf(profile.CPU, values)}
	return Input{Digest: &digest.Digest{Whole: whole}, Manifest: &recording.Manifest{Modules: modules}}
}

func TestHotspotsInALoneProfile(t *testing.T) {
	f := want(t, cpuProfile(map[string]time.Duration{
		"runtime.concatstrings < main.render:3 < main.main:1": 300 * ms,
		"main.sign:5 < main.main:2":                           200 * ms,
		"main.log:7 < main.main:3":                            20 * ms,
	}), "cpu-hotspot in main.render, cpu-hotspot in main.sign")
	wantCost(t, f, Wall, 300*ms)
	wantAdvice(t, f, "strings.Builder")
}

func TestAHotspotOfAMostlyIdleProgramIsNotSevere(t *testing.T) {
	in := cpuProfile(map[string]time.Duration{"main.sign:5 < main.main:2": 200 * ms})
	for length, severity := range map[time.Duration]Severity{300 * ms: High, 3 * time.Second: Medium} {
		in.Digest.Whole.CPU.Duration = length
		if got := want(t, in, "cpu-hotspot in main.sign").Severity; got != severity {
			t.Errorf("in %v the severity is %s, want %s", length, got, severity)
		}
	}
}

func TestAHotspotIsNamedAboveItsHelpers(t *testing.T) {
	values := map[string]time.Duration{}
	for _, helper := range []string{"split", "trim", "number", "compare"} {
		values["example.com/lib."+helper+" < example.com/lib.merge:2 "+
			"< example.com/lib.Add:1 < main.fill:4 < main.main:1"] = 200 * ms
	}
	wantPlaces(t, want(t, cpuProfile(values), "cpu-hotspot in main.fill"), "example.com/lib.merge", "")
}

func TestAStackThatIsCutShortKeepsItsCulprit(t *testing.T) {
	want(t, cpuProfile(map[string]time.Duration{
		"example.com/lib.copy:1 < example.com/lib.walk:2 < example.com/lib.walk:2": 900 * ms,
		"example.com/lib.walk:3 < main.load:4 < main.main:1":                       10 * ms,
	}), "cpu-hotspot in main.load")
}

func TestGosOwnWorkIsNoHotspot(t *testing.T) {
	want(t, cpuProfile(map[string]time.Duration{
		"runtime.findRunnable < runtime.schedule < runtime.mcall": 400 * ms,
		"net/http.readRequest < net/http.(*conn).serve":           400 * ms,
		"main.handle:3 < net/http.(*conn).serve":                  200 * ms,
	}), "cpu-hotspot in main.handle")
}

func TestAHookThatRunsALibrarysClosureIsNoCulprit(t *testing.T) {
	const query = "example.com/lib.scan:1 < example.com/lib.Row.func1:2 < "
	want(t, cpuProfile(map[string]time.Duration{
		query + "main.retry:3 < example.com/lib.Row:4 < main.list:5 < main.main:1": 900 * ms,
	}), "cpu-hotspot in main.list")
	want(t, cpuProfile(map[string]time.Duration{
		query + "main.fill:3 < example.com/lib.Update:4 < main.load:5 < main.main:1": 900 * ms,
	}), "cpu-hotspot in main.fill")
}

func TestALibrarysGoroutineIsNotCrowdedOutBySmallOwnWork(t *testing.T) {
	values := map[string]time.Duration{"example.com/lib.flush:1 < example.com/lib.loop:2": 800 * ms}
	for _, own := range []string{"a", "b", "c"} {
		values["main."+own+":1"] = 20 * ms
	}
	want(t, cpuProfile(values), "cpu-hotspot in example.com/lib.flush")
}

func TestAdviceOnWorkThatIsKnown(t *testing.T) {
	for work, advice := range map[string]string{
		"compress/flate.(*Writer).Write < bufio.(*Writer).Write": "lower level",
		"crypto/pbkdf2.Key": "slow on purpose",
		"example.com/lib.step < database/sql.(*Rows).Next": "an index would spare",
	} {
		in := cpuProfile(map[string]time.Duration{work + " < main.serve:2": 900 * ms})
		wantAdvice(t, want(t, in, "cpu-hotspot in main.serve"), advice)
	}
}
