package dump

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/goscope/goscope/internal/testenv"
)

func brought(t testing.TB, name string) string {
	return string(testenv.ReadFile(t, testenv.Root("internal", "cli", "testdata", "brought", name)))
}

// perLine changes each line, which has a number and no line break.
func perLine(change func(n int, line string) string) func(string) string {
	return func(text string) string {
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		for n, line := range lines {
			lines[n] = change(n, line)
		}
		return strings.Join(lines, "\n") + "\n"
	}
}

// format gives each line its number and its text.
func format(format string, quote func(string) string) func(string) string {
	return perLine(func(n int, line string) string { return fmt.Sprintf(format, n, quote(line)) })
}

func asIs(text string) string     { return text }
func untabbed(text string) string { return strings.ReplaceAll(text, "\t", "        ") }

func inJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func newestFirst(text string) string {
	lines := slices.Collect(strings.Lines(text))
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

func inCSV(comma rune, messages ...string) string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = comma
	_ = out.Write([]string{"@timestamp", "Source", "Log message", "pod.name"})
	for n, message := range messages {
		_ = out.Write([]string{fmt.Sprintf("Mar 14, 2026 @ 09:15:02.%d", n), "log/writer.go:12", message, "shop-1"})
	}
	out.Flush()
	return text.String()
}

func wrapped(width int) func(string) string {
	return perLine(func(_ int, line string) string {
		return string(bytes.Join(slices.Collect(slices.Chunk([]byte(untabbed(line)), width)), []byte("\n")))
	})
}

var pastings = map[string]func(string) string{
	"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\r\n") },
	"CR":   strings.NewReplacer("\n", "\r").Replace,
	"BOM":  func(text string) string { return "\ufeff" + text },
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
	"no last break":   strings.TrimSpace,
	"spaces":          untabbed,
	"no-break spaces": func(text string) string { return strings.ReplaceAll(text, "\t", "\u00a0 \u00a0 ") },
	"not indented":    format("%[2]s", strings.TrimSpace),
	"indented":        format("    %[2]s", asIs),
	"quoted in mail":  format("> %[2]s", untabbed),
	"in a log": func(text string) string {
		return "started (pid 3)\nmain.go:12\n" + strings.Repeat("x", 1<<20) + "\n" +
			text + "FAIL\tpkg\t1.0s\nmain.f()\n"
	},
	"interleaved":       format("%[2]s\nGET /cart/%[1]d 200 (12 ms), from db.Query()", asIs),
	"prefixed":          format("2026-03-14T09:15:02.%dZ stderr F %s", asIs),
	"journal":           format("Mar 14 09:15:%02d host shop[7]: %s", untabbed),
	"touching":          format("2026-03-14T09:15:02.%dZ%s", asIs),
	"touching, trimmed": format("2026-03-14 09:15:02.%d+01:00%s", strings.TrimSpace),
	"in brackets":       format("[09:15:%d]%s", untabbed),
	"from grep":         format("shop.log:%d:%s", asIs),
	"coloured":          format("\x1b[2m%d\x1b[0m \x1b[1;31m%s\x1b[0m\x1b[K", asIs),
	"colours as text":   format("^[[36mshop-1 |^[[0m%[2]s", asIs),
	"double-spaced":     format("09:15:%[1]d %[2]s\n09:15:%[1]d \n", asIs),
	"syslog": format("Mar 14 09:15:%02d shop: %s", func(line string) string {
		return strings.ReplaceAll(line, "\t", "#011")
	}),
	"syslog, one line": strings.NewReplacer("\t", "#011", "\n", "#012").Replace,
	"a table":          format("| 1700000%d | %s | shop-1 |", strings.TrimSpace),
	"tab-separated":    format("09:15:%d\tshop\t%s\tnode-4", strings.TrimSpace),
	"wrapped at 80":    wrapped(80),
	"wrapped at 60":    wrapped(60),

	"go test -json": format(`{"Elapsed":%d,"Action":"output","Output":%s}`, func(line string) string {
		return inJSON(line + "\n")
	}),
	"JSON lines":      format(`{"ts":%d,"caller":"log/writer.go:12","log":{"text":%s},"level":"error"}`, inJSON),
	"JSON, indented":  format(" {\n  \"id\": \"%d\",\n  \"text\": %s,\n  \"at\": \"a.go:1\"\n },", inJSON),
	"key=value lines": format(`ts=%d caller="log/writer.go:12" msg=%s stream="stderr"`, strconv.Quote),
	"key=value, bare": format(`ts=%d caller=b.go:12 msg=%s pod="a b" at=a.go:1`, func(line string) string {
		if strings.ContainsAny(line, " \t\"") {
			return strconv.Quote(line)
		}
		return line
	}),
	"a JSON field": func(text string) string { return `09:15:02 WARN stuck {"n":1,"stack":` + inJSON(text) + "}\n" },
	"a value":      func(text string) string { return `msg="stuck" stack=` + strconv.Quote(text) + " n=1\n" },
	"only escaped": func(text string) string { return strings.Trim(inJSON(text), `"`) },
	"JSON in JSON": func(text string) string { return `{"log":` + inJSON(`{"stack":`+inJSON(text)+"}\n") + "}\n" },
	"escaped slashes": func(text string) string {
		return `{"stack":` + strings.ReplaceAll(inJSON(text), "/", `\/`) + "}\n"
	},
	"CSV":           func(text string) string { return inCSV(',', strings.Split(text, "\n")...) },
	"CSV, one cell": func(text string) string { return inCSV(';', "started", text, "stopped") },
	"CSV without names": func(text string) string {
		_, rows, _ := strings.Cut(inCSV(',', strings.Split(text, "\n")...), "\n")
		return strings.ReplaceAll(rows, "log/writer.go:12", "stderr")
	},
	"JSON in CSV": func(text string) string { return inCSV(',', `{"stack":`+inJSON(text)+"}") },

	"newest first": newestFirst,
	"newest first, JSON": func(text string) string {
		return newestFirst(format(`{"ts":%d,"caller":"log/writer.go:12","msg":%s}`, inJSON)(text))
	},
	"newest first, CSV": func(text string) string { return inCSV(',', strings.Split(newestFirst(text), "\n")...) },
}

// outline leaves out the labels, which are kept as they were printed.
func outline(d *Dump) (lines []string) {
	for _, g := range d.Groups {
		lines = append(lines, fmt.Sprintln(g.Count, g.State, g.Stack, g.CreatedBy, g.Each, g.Truncated))
	}
	return append(lines, fmt.Sprintln(d.Deadlocked(), d.Timeout(), d.Tests, d.Warnings))
}

func TestPastedDumpsReadAsTheCleanOne(t *testing.T) {
	for _, name := range []string{"lock-order-a.txt", "test-timeout-a.txt", "pile-up-a.txt"} {
		clean := brought(t, name)
		want := outline(parse(t, clean))
		for how, paste := range pastings {
			// Only tracebacks have the lines by which a wrap shows.
			if strings.HasPrefix(how, "wrapped") && name != "lock-order-a.txt" {
				continue
			}
			d, err := Parse(strings.NewReader(paste(clean)))
			if err != nil {
				t.Errorf("%s, %s: %v", name, how, err)
				continue
			}
			got := outline(d)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Errorf("%s, %s:\ngot  %swant %s", name, how, got[i], want[i])
					break
				}
			}
		}
	}
}

func TestLabelsAndCausesKeepTheirQuotes(t *testing.T) {
	text := strings.Replace(sample, "test timed out", `open "a.txt"`, 1)
	for _, how := range []string{"prefixed", "JSON lines", "a value", "CSV", "newest first"} {
		if got, want := parse(t, pastings[how](text)), parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %q", how, outline(got))
		}
	}
}

func TestEveryCutIsTold(t *testing.T) {
	for _, name := range []string{"send-under-lock-a.txt", "pile-up-a.txt"} {
		whole := brought(t, name)
		for size := len(whole) / 3; size < len(whole)-100; size += 7 {
			// At the end of a goroutine, a traceback looks whole.
			looksWhole := regexp.MustCompile(`created by .*\n.* \+0x\w*\s*$`).MatchString(whole[:size])
			if d := parse(t, whole[:size]); !looksWhole && len(d.Warnings) == 0 {
				t.Errorf("%s is whole up to %q", name, whole[size-40:size])
			}
		}
		if d := parse(t, whole[len(whole)/20:]); !d.Cut {
			t.Errorf("%s is whole without its beginning", name)
		}
	}
}

func TestNoFrameIsLostSilently(t *testing.T) {
	whole := brought(t, "send-under-lock-a.txt")
	want := parse(t, whole).Profile()
	check := func(how, text string) {
		if d := parse(t, text); len(d.Warnings) == 0 && !reflect.DeepEqual(d.Profile(), want) {
			t.Errorf("no warning %s", how)
		}
	}
	lines := slices.Collect(strings.Lines(whole))
	for i, line := range lines {
		check("without "+line, strings.Join(slices.Delete(slices.Clone(lines), i, i+1), ""))
	}
	for width := 45; width < 100; width++ {
		for _, mark := range []string{"", ">", "…"} {
			check(fmt.Sprintf("at %d%s", width, mark), perLine(func(_ int, line string) string {
				if line = untabbed(line); len(line) > width {
					return line[:width] + mark
				}
				return line
			})(whole))
		}
	}
}

func TestDelve(t *testing.T) {
	d := parse(t, `* Goroutine 1 - User: ./main.go:9 main.main (0x4a1b20) (thread 77)
	0  0x00000000004a1b20 in main.main
	   at ./main.go:9
  Goroutine 7 - User: /go/src/runtime/sema.go:95 internal/sync.runtime_SemacquireMutex (0x46) [semacquire 471h3m2s]
	0  0x0000000000437f6e in sync.(*Mutex).Lock
	   at /go/src/sync/mutex.go:46
	1  0x0000000000437f7e in main.(*Set[go.shape.struct { A int }]).Add
	   at ./my set.go:20
	       s = (*main.Set)(0xc000134000)

	(truncated)
  Goroutine 8 - User: ./main.go:30 main.idle (0x4a1c20) [select]
[4 goroutines]
`)
	const want = "[1  [{0 main.main ./main.go 9}] {0   0} [{1 0 0s [0]}] false\n " +
		"1 sync.Mutex.Lock [{0 sync.(*Mutex).Lock /go/src/sync/mutex.go 46} {0 main.(*Set[...]).Add ./my set.go 20}] " +
		"{0   0} [{7 0 0s [0 0]}] true\n " +
		"1 select [{0 main.idle ./main.go 30}] {0   0} [{8 0 0s [0]}] true\n " +
		"false 0s [] [the goroutine dump is cut short: it has only 3 of its 4 goroutines]\n]"
	if got := fmt.Sprint(outline(d)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestGinkgo(t *testing.T) {
	report := brought(t, "ginkgo-a.txt")
	want := parse(t, report)
	if g := want.Groups[1]; len(g.Stack) != 2 || g.CreatedBy.Line != 26 || g.Each[0].Parent != 22 {
		t.Errorf("got %+v", g)
	}
	for _, how := range []string{"coloured", "prefixed", "journal", "not indented", "go test -json"} {
		if got := parse(t, pastings[how](report)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %q", how, outline(got))
		}
	}
}

type sameNames struct{}

func (sameNames) Text(text string) string                      { return text }
func (sameNames) Frame(function, file string) (string, string) { return function, file }

func FuzzParse(f *testing.F) {
	for _, paste := range pastings {
		if text := paste(sample); len(text) < 1<<13 {
			f.Add(text)
		}
	}
	f.Add(sample + sample)
	files, _ := filepath.Glob(testenv.Root("internal", "cli", "testdata", "brought", "*.*"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(string(text[:min(len(text), 2500)]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		var count int64
		for _, g := range d.Groups {
			count += g.Count
			if strings.ContainsAny(fmt.Sprint(g.State, g.Stack, g.CreatedBy, d.Cause, d.Tests), "\x1b\r\n\x00") {
				t.Errorf("not safe to print: %+v", g)
			}
			if g.Each != nil && (int64(len(g.Each)) != g.Count || len(g.Each[0].Receivers) != len(g.Stack)) {
				t.Errorf("got %+v", g)
			}
		}
		if total, _ := d.Profile().Total(); count != d.Goroutines || total != count {
			t.Errorf("%d goroutines in groups, %d in the profile and %d in all", count, total, d.Goroutines)
		}
		if err := d.WriteRenamed(new(strings.Builder), sameNames{}); err != nil {
			t.Error(err)
		}
	})
}
