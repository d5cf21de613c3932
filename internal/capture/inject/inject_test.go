package inject

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestBestMethod(t *testing.T) {
	for _, tc := range []struct {
		version, goos string
		want          Method
	}{
		{"go1.26.8", "linux", Full},
		{"go1.27.3", "darwin", Full},
		{"go1.27rc1", "linux", Full},
		{"go1.26.1-X:nodwarf5", "linux", Full},
		{"go1.26.1 X:nodwarf5", "linux", Full},
		{"go1.26.8", "windows", Portable},
		{"go1.25.3", "linux", Portable},
		{"go1.28.0", "linux", Portable},
		{"go1.260.0", "linux", Portable},
		{"devel go1.27-abcdef", "linux", Portable},
		{"", "linux", Portable},
	} {
		if got, reason := BestMethod(tc.version, tc.goos); got != tc.want || (reason == "") != (got == Full) {
			t.Errorf("%q on %s gives method %d because %q, want %d", tc.version, tc.goos, got, reason, tc.want)
		}
	}
}

func TestFingerprintFollowsTheChanges(t *testing.T) {
	seen := map[string]bool{}
	note := func(m Method) {
		fingerprint, err := m.fingerprint()
		if err != nil {
			t.Fatal(err)
		}
		seen[fingerprint] = true
	}
	note(Full)
	note(Full)
	note(Portable)
	changes[Full]["extra"] = change{edits: []edit{{function: "f", prologue: "g()"}}}
	defer delete(changes[Full], "extra")
	note(Full)
	if len(seen) != 3 {
		t.Errorf("three recorders have the fingerprints %v", seen)
	}
}

func applyTo(t *testing.T, source string, edits ...edit) (original, edited string, err error) {
	t.Helper()
	original = filepath.Join(t.TempDir(), "p.go")
	if err := os.WriteFile(original, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	files, err := change{edits: edits}.apply("p", "linux", []string{original}, t.TempDir())
	if err != nil {
		return original, "", err
	}
	data, err := os.ReadFile(files[0])
	return original, string(data), err
}

func TestEditsKeepLines(t *testing.T) {
	const source = "\ufeffpackage p\nfunc f() {\n\ta.b(1) // a.b()\n}\nfunc (t *T) f() { a.b(2) }\n"
	original, got, err := applyTo(t, source,
		edit{function: "T.f", prologue: "first()"},
		edit{function: "f", call: "a.b", standIn: "c", count: 1},
		edit{function: "absent", prologue: "first()", optional: true})
	want := "//line " + original + ":1:1\npackage p\nfunc f() {\n\tc(1) // a.b()\n}\nfunc (t *T) f() {first(); " +
		"a.b(2) }\n"
	if err != nil || got != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestFunctionsMatchInBothSpellings(t *testing.T) {
	for pattern, want := range map[string]bool{
		`^gopkg\.in/yaml\.v3\.T\.f$`: true, `^gopkg\.in/yaml%2ev3\.T\.f$`: true,
		`T%2ef`: false,
	} {
		in := instrumenter{pkg: "gopkg.in/yaml.v3", match: regexp.MustCompile(pattern)}
		if got := in.matches("gopkg.in/yaml.v3.T.f"); got != want {
			t.Errorf("%s matches: %v, want %v", pattern, got, want)
		}
	}
}

func TestUnexpectedSourceIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"package p\nfunc other() {}":       "no function f",
		"not Go":                           "no function f",
		"package p\nfunc f() { g(); g() }": "2 calls of g, not 1",
	} {
		_, _, err := applyTo(t, source, edit{function: "f", call: "g", standIn: "h", count: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}

func TestReadProgress(t *testing.T) {
	for events, want := range map[string]Progress{
		"":                                  {},
		"start 1 4 go1.26 X:a\nflushed 2 9": {Start: time.Unix(0, 1), GOMAXPROCS: 4, GoVersion: "go1.26 X:a"},
		"exec 2 9 \nexec-failed 3 0 \n":     {},
		"capped 2 9 \nexec 3 10 \nexec-failed 4 0 \n": {End: time.Unix(0, 2), Size: 9, Capped: true},
		"ending 1 0 panic\nflushed 2 9 \n": {
			Cause: CausePanic, Ending: time.Unix(0, 1), End: time.Unix(0, 2), Size: 9, Flushed: true,
		},
	} {
		executable := filepath.Join(t.TempDir(), "program")
		if err := os.WriteFile(orderFile(executable), []byte("1 0 100 /a\nb\x00"+events), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadProgress(executable); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v; want %+v", events, got, err, want)
		}
	}
}
