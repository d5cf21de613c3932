package dump

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/testenv"
)

const sample = `panic: test timed out after 1s
	running tests:
		TestPool/full (1s)

goroutine 1 [running]:
panic({0x4a1b20?, 0x4e6f10?})
	/go/src/runtime/panic.go:783 +0x132
main.main()
	C:/My Code/main.go:9 +0x1d

goroutine 7 gp=0xc000 m=nil [chan receive, 3 minutes, locked to thread]:
main.(*Pool[...]).work(0xc000012345, {0x1, 0x2}, ...)
	/src/pool.go:20 +0x25 fp=0x1 sp=0x2 pc=0x3
...12 frames elided...
created by main.start in goroutine 1
	/src/pool.go:11 +0x4f

goroutine 8 [chan receive, 41 minutes labels:{"a": "]: x, 9 minutes"}]:
main.(*Pool[...]).work(...)
	/src/pool.go:20
created by main.start in goroutine 1
	/src/pool.go:11 +0x4f
[originating from goroutine 1]:
main.start(...)
	/src/pool.go:12 +0x4f
`

func parse(t testing.TB, text string) *Dump {
	t.Helper()
	d, err := Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTraceback(t *testing.T) {
	d := parse(t, sample)
	const want = "panic: test timed out after 1s [{TestPool/full 1s}] " +
		"{2 chan receive [{0 main.(*Pool[...]).work /src/pool.go 20}] {0 main.start /src/pool.go 11} " +
		"[{7 1 3m0s [824633795397]} {8 1 41m0s [0]}] true " +
		`map[:1 {"a": "]: x, 9 minutes"}]::1]} ` +
		"{1 running [{0 runtime.gopanic /go/src/runtime/panic.go 783} {0 main.main C:/My Code/main.go 9}] {0   0} " +
		"[{1 0 0s [0 0]}] false map[:1]}"
	if got := fmt.Sprint(d.Cause+" ", d.Tests, *d.Groups[1], *d.Groups[0]); got != want || len(d.Groups) != 2 {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSeveralDumpsAreNotAddedUp(t *testing.T) {
	d := parse(t, sample+sample+"panic: later\n\ngoroutine 8 [running]:\nmain.f()\n\t/a.go:1\n")
	if d.Groups[1].Count != 2 || !strings.Contains(d.Cause, "timed out") ||
		!strings.Contains(d.Warnings[0], "3 goroutine dumps") {
		t.Errorf("got %+v", d)
	}
	if _, err := Parse(strings.NewReader("goroutine count [high]:\n")); !errors.Is(err, ErrNotDump) {
		t.Errorf("got %v", err)
	}
}

func awaitGroup(gate *sync.WaitGroup) { gate.Wait() }
func awaitSend(c chan int)            { c <- 1 }
func awaitReceive(c chan int)         { <-c }

func awaitSelect(c chan int) {
	select {
	case <-c:
	case <-make(chan int):
	}
}

func TestAllFormsAgree(t *testing.T) {
	var gate sync.WaitGroup
	gate.Add(1)
	full, empty := make(chan int), make(chan int)
	for range 30 {
		go awaitGroup(&gate)
		go awaitSend(full)
		go awaitReceive(empty)
		go awaitSelect(empty)
		defer func() { <-full }()
	}
	defer gate.Done()
	defer close(empty)
	want := map[string]string{
		"awaitGroup": "sync.WaitGroup.Wait", "awaitSend": "chan send", "awaitReceive": "chan receive",
		"awaitSelect": "select",
	}
	for debug := range 3 {
		got := map[string]string{}
		for deadline := time.Now().Add(time.Minute); !maps.Equal(got, want) && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
			for _, g := range ownGoroutines(t, debug).Groups {
				if g.Count == 30 {
					got[path.Ext(g.Stack.Place().Func)[1:]] = g.State
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("debug=%d gives %v", debug, got)
		}
	}
}

func ownGoroutines(t *testing.T, debug int) *Dump {
	var text strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&text, debug); err != nil {
		t.Fatal(err)
	}
	if debug > 0 {
		return parse(t, text.String())
	}
	file, err := profile.Parse(strings.NewReader(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	p, _ := file.Profile(profile.Goroutine, "")
	return FromProfile(p)
}

func TestCorpus(t *testing.T) {
	for _, file := range testenv.Corpus(t, "dumps/*") {
		text := "\n" + string(testenv.ReadFile(t, file))
		var count int64
		truncated := false
		for _, g := range parse(t, text).Groups {
			count, truncated = count+g.Count, truncated || g.Truncated
			if len(g.Stack) == 0 || g.State == "" || strings.ContainsAny(g.State, "{,") {
				t.Errorf("%s has %+v", file, g)
			}
		}
		if count != int64(strings.Count(text, "\ngoroutine ")) ||
			truncated != strings.Contains(text, " frames elided") {
			t.Errorf("%s: %d goroutines, truncated %v", filepath.Base(file), count, truncated)
		}
	}
}

// The target is under 2 s.
func BenchmarkHundredThousandGoroutines(b *testing.B) {
	var text strings.Builder
	for id := range 100_000 {
		fmt.Fprintf(&text, "goroutine %d [select, %d minutes]:\n", id+1, id%90+1)
		for depth := range 10 {
			fmt.Fprintf(&text, "example.com/shop/pool.(*Pool).step%d(%#x, {0x6f2a40, "+
				"0xc0001})\n\t/src/shop/pool/pool.go:%d +0x1a5\n", depth, id, id%1000+depth)
		}
		text.WriteString("created by main.main in goroutine 1\n\t/src/shop/main.go:12 +0x4f\n\n")
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if d, err := Parse(strings.NewReader(text.String())); err != nil || len(d.Groups) != 1000 {
			b.Fatal(err)
		}
	}
}

func TestLabels(t *testing.T) {
	const frame = "main.f()\n\t/a.go:1\n\n"
	for name, text := range map[string]string{
		"Go 1.26": "goroutine 1 [select]:\n" + frame +
			`goroutine 2 [select, 2 minutes labels:{"route": "/a, b]", "user": "7"}]:` + "\n" + frame,
		"Go 1.27": "goroutine 1 [select]:\n" + frame +
			`goroutine 2 [select, 2 minutes] {route: "/a, b]", user: 7}:` + "\n" + frame,
		"debug=1": "goroutine profile: total 2\n1 @ 0x1\n" + `# labels: {"route":"/a, b]", "user":"7"}` +
			"\n#\t0x1\tmain.f+0x1\t/a.go:1\n\n1 @ 0x1\n#\t0x1\tmain.f+0x1\t/a.go:1\n",
	} {
		d := parse(t, text)
		byLabel := d.Profile().ByLabel()
		delete(byLabel, "state")
		if got := fmt.Sprint(len(d.Groups), d.Groups[0].Count,
			byLabel); got != "1 2 map[route:[{/a, b] 1}] user:[{7 1}]]" {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestCrashAfterRecoveredPanics(t *testing.T) {
	var log string
	for id := range 3 {
		log += fmt.Sprintf("09:15:02 http: panic serving 10.0.0.1:80: oops\ngoroutine %d "+
			"[running]:\nmain.handle()\n\t/a.go:1\n", 10+id)
	}
	if d := parse(t, log); d.Cause != "panic serving 10.0.0.1:80: oops" || d.Groups[0].Count != 1 {
		t.Errorf("got %+v", d)
	}
	const cause = "panic: runtime error: invalid memory address or nil pointer dereference"
	d := parse(t, log+cause+"\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x4d]\n\ngoroutine 1 "+
		"[running]:\nmain.main()\n\t/a.go:9\n")
	if d.Cause != cause || len(d.Groups) != 1 || d.Groups[0].Each[0].ID != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestLeakProfileAsText(t *testing.T) {
	for text, want := range map[string]int64{
		"goroutineleak profile: total 0\n":                                       0,
		"goroutineleak profile: total 2\n2 @ 0x1\n#\t0x1\tmain.f+0x1\t/a.go:1\n": 2,
	} {
		p := parse(t, text).Profile()
		if total, _ := p.Total(); p.Type != profile.Leak || total != want {
			t.Errorf("%q gives %d of %s", text, total, p.Type)
		}
	}
}

func TestTooManyLines(t *testing.T) {
	if _, err := Parse(strings.NewReader(strings.Repeat("\n", maxLines+1))); err == nil ||
		!strings.Contains(err.Error(), "lines") {
		t.Errorf("got %v", err)
	}
}

func TestDumpOfExactlyTheLimitIsCut(t *testing.T) {
	var text strings.Builder
	for id := 1; text.Len() <= pprofLimit; id++ {
		fmt.Fprintf(&text, "goroutine %d [sleep]:\nmain.f()\n\t/%s.go:1 +0x1\n\n", id, strings.Repeat("x", 1000))
	}
	for size, want := range map[int]bool{pprofLimit: true, text.Len(): false} {
		d, err := Parse(strings.NewReader(text.String()[:size]))
		if err != nil || d.Cut != want || (len(d.Warnings) > 0) != want || len(d.Groups) != 1 {
			t.Errorf("%d bytes give %+v, %v", size, d, err)
		}
	}
}

func TestSeries(t *testing.T) {
	first, other := brought(t, "idle-server-a.txt"), brought(t, "busy-lock-a.txt")
	smaller, _, _ := strings.Cut(first, "goroutine 21 ")
	restarted := strings.ReplaceAll(first, "0x1a976", "0x2b087")
	for text, want := range map[string]string{
		first + "\n" + first + "\n" + smaller:      "3 12 0",
		first + "\n" + other:                       "1 14 1",
		first + "\n" + restarted:                   "1 14 1",
		"SIGQUIT: quit\n" + first + "\n" + smaller: "1 14 1",
	} {
		d := parse(t, text)
		if got := fmt.Sprint(len(d.Series()), d.Goroutines, len(d.Warnings)); got != want {
			t.Errorf("got %s, want %s: %q", got, want, d.Warnings)
		}
	}
}
