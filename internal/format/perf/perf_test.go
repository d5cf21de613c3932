package perf

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// script writes samples of a millisecond, each given as "comm pid/tid" and its frames, innermost first.
// A frame that begins with "k:" is the kernel's.
func script(event string, samples ...string) string {
	var text strings.Builder
	for i, sample := range samples {
		parts := strings.Split(sample, " < ")
		fmt.Fprintf(&text, "%s   10.%03d000:    1000000 %s: \n", parts[0], i, event)
		for _, name := range parts[1:] {
			if name, ok := strings.CutPrefix(name, "k:"); ok {
				fmt.Fprintf(&text, "\tffffffff817d0bb7 %s+0x28 ([kernel.kallsyms])\n", name)
			} else {
				fmt.Fprintf(&text, "\t           d30b1 %s+0x71 (/srv/app)\n", name)
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

var mixed = script("cpu-clock",
	"app 7/7 < main.hash < main.main < runtime.goexit.abi0",
	"app 7/7 < k:read_zero < k:ksys_read < k:do_syscall_64 < syscall.read < os.(*File).Read < main.load < main.main",
	"app 7/7 < k:read_zero < k:ksys_read < k:do_syscall_64 < syscall.read < os.(*File).Read < main.load < main.main",
	"app 7/7 < k:clear_page < k:asm_exc_page_fault < main.load < main.main",
	"app 7/7 < deflate < runtime.asmcgocall.abi0 < runtime.cgocall < main._Cfunc_zip.abi0 < main.pack < main.main",
	"pool 7/8 < work < start_thread",
	"gzip 9/9 < compress < main",
)

func parse(t *testing.T, text string) *Data {
	t.Helper()
	d, err := Parse(t.Context(), strings.NewReader(text), Window{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// folded has a line for each of the main event's stacks.
func folded(d *Data) string {
	var lines []string
	e := d.Events[0]
	for _, s := range e.samples {
		line := fmt.Sprintf("%s|%d|%d|%s|%d %s", s.name, s.pid, s.tid, e.Name, s.value, e.Measure().Unit)
		for _, f := range s.stack {
			line += "|" + f.name
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func same(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func TestLayouts(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"default fields": {
			"app 25643   554.782539:     250000 cpu-clock:ppp: \n\t  4b1244 main.f+0x64 (/srv/app)\n\t  4b1300 " +
				"main.main+0x4 (/srv/app)\n\n",
			"app|-2|25643|cpu-clock:ppp|250000 nanoseconds|main.f|main.main",
		},
		"no call graph": {
			"             app 5/6   550.574795227:     250000 cpu-clock: " +
				" ffffffff816fc406 handle_mm_fault+0x16 ([kernel.kallsyms])\n",
			"app|5|6|cpu-clock|250000 nanoseconds|handle_mm_fault_[k]",
		},
		"spaces, digits and parentheses": {
			"GC Thread 12 5/6 [001]   1.5:   3 cycles:u: \n\t  4b1244 ns::f(int, char*)+0x1 (/my dir (old)/lib.so " +
				"(deleted))\n\n",
			"GC Thread 12|5|6|cycles:u|3 count|ns::f(int, char*)",
		},
		"tracepoint without a period": {
			"  app  7555 [000]   713.600313: syscalls:sys_enter_read: fd: 0x00000003, count: 0x00000340\n",
			"app|-2|7555|syscalls:sys_enter_read|1 samples",
		},
		"tracepoint with its frame": {
			"  app  5/6  [000]   713.6:     4 syscalls:sys_enter_read: fd: " +
				"0x00000003     7fb320b36b74 read (/lib/libc.so.6)\n",
			"app|5|6|syscalls:sys_enter_read|4 count|read",
		},
		"source lines and inlining": {
			"app 5/6 1.0: 9 cycles: \n\t  4b1244 main.small+0x4 (inlined)\n  main.go:12\n\t  4b1244 main.f+0x64 " +
				"(/srv/app)\n  main.go:30\n\n",
			"app|5|6|cycles|9 count|main.small|main.f",
		},
		"unknown callers": {
			"app 5/6 1.0: 9 cycles: \n\t 3fbf6 [unknown] (/lib/libz.so.1)\n\t 3fb00 [unknown] (/lib/libz.so.1)\n\t " +
				"ffff000000000001 [unknown] ([unknown])\n\n",
			"app|5|6|cycles|9 count|[unknown in libz.so.1]|[unknown]",
		},
		"control characters": {
			"a\x1b[2Jp 5/6 1.0: 9 cycles: \n\t 1 f\x07g+0x1 (/srv/app)\n\n",
			"a[2Jp|5|6|cycles|9 count|fg",
		},
	} {
		if !IsScript([]byte(tc.text)) {
			t.Errorf("%s is not taken for perf's text", name)
		}
		d := parse(t, tc.text)
		same(t, name, folded(d), tc.want)
		same(t, name+", warnings", d.Warnings, "[]")
	}
}

func TestOtherTextIsNotPerfs(t *testing.T) {
	for _, text := range []string{
		"goroutine 1 [running]:\nmain.main()\n\t/srv/main.go:5 +0x1d\n",
		"goroutine profile: total 1\n1 @ 0x4b1244\n#\t0x4b1243\tmain.f+0x63\t/srv/main.go:5\n",
		"worker 12 1700.25: started\n",
	} {
		if IsScript([]byte(text)) {
			t.Errorf("%q is taken for perf's text", text)
		}
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(mixed, ""), "\x00") + "\x00"
	for _, text := range []string{strings.ReplaceAll(mixed, "\n", "\r\n"), "\ufeff" + mixed, utf16,
		strings.TrimSpace(mixed)} {
		same(t, "recognised", IsScript([]byte(text)), "true")
		same(t, fmt.Sprintf("%.20q", text), folded(parse(t, text)), folded(parse(t, mixed)))
	}
}

func TestNames(t *testing.T) {
	for symbol, want := range map[string]string{
		"runtime.goexit.abi0":                  "go runtime.goexit",
		"example.com/a%2eb.(*T).Get":           "go example.com/a%2eb.(*T).Get",
		"main.Map[go.shape.[]int,go.shape.X]":  "go main.Map[...]",
		"main.(*Set[go.shape.int]).Add":        "go main.(*Set[...]).Add",
		"indexbytebody":                        "go indexbytebody",
		"aeshashbody":                          "go aeshashbody",
		"msort_with_tmp.part.0":                "c msort_with_tmp",
		"memcpy@@GLIBC_2.14":                   "c memcpy",
		"core::ptr::drop_in_place.llvm.123456": "c core::ptr::drop_in_place",
		"[unknown]":                            "unknown [unknown in app]",
	} {
		f := identify(symbol, "/srv/app", false)
		same(t, symbol, string(f.code)+" "+f.name, want)
	}
}

func TestDamage(t *testing.T) {
	for want, text := range map[string]string{
		"only the first 6 samples of perf could be read: the text is cut short": mixed[:len(mixed)-15],
		"left out 1 line":       mixed + "Warning: something else\n",
		"perf lost 21 samples":  mixed + "app 7/7 11.0: PERF_RECORD_LOST lost 21\n",
		"longer than the limit": mixed + strings.Repeat("x", longestLine),
	} {
		if got := parse(t, text).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("the warnings are %q, want %q", got, want)
		}
	}
	same(t, "events in the zeros past a file's end",
		len(parse(t, "# header\nswapper 0/0 0.000000000: 0 cpu-clock: \n\n").Events), "0")
	for want, text := range map[string]string{
		"default fields": "app\n\t 4b1244 main.f+0x64 (/srv/app)\n\n",
		"too large":      strings.Repeat("app 7/7 1.0: 999999999999999 cycles: \n\n", 10_000),
	} {
		if _, err := Parse(t.Context(), strings.NewReader(text), Window{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestWindowLeavesOutItsEnd(t *testing.T) {
	d, err := Parse(t.Context(), strings.NewReader(mixed), Window{10_001 * time.Millisecond, 10_003 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	s := d.Summarize(Options{Top: 5})
	same(t, "the window", fmt.Sprint(s.Duration, s.Events[0].Functions), "2ms [{read_zero_[k] 2000000 2000000}]")
}

func TestPlacesAndComparison(t *testing.T) {
	calls := func(names ...string) (frames stack.Stack) {
		for _, name := range names {
			frames = append(frames, stack.Frame{Func: name})
		}
		return frames
	}
	goProfile := &profile.Profile{Samples: []profile.Sample{
		{Value: 5e6, Stack: calls("syscall.read", "main.load", "main.main")},
		{Value: 4e6, Stack: calls("runtime.cgocall", "main._Cfunc_zip", "main.pack", "main.main")},
		{
			Value: 3e6,
			Stack: stack.Stack{{Func: "main.inlined", PC: 1}, {Func: "main.hash", PC: 1}, {Func: "main.main", PC: 2}},
		},
		{Value: 2e6, Stack: calls("runtime._ExternalCode")},
	}}
	s := parse(t, mixed).Summarize(Options{Top: 5, PID: 7, GoProfile: goProfile})
	e, c := s.Events[0], s.Comparison
	same(t, "places", []int64{*e.Go, *e.Kernel, *e.C, *e.OtherThreads, *e.OtherProcesses, e.Unknown},
		"[1000000 3000000 1000000 1000000 1000000 0]")
	same(t, "kernel", e.KernelCallers, "[{main.load 3000000 system call read 2000000}]")
	same(t, "C", e.CCallers, "[{main.pack 1000000 deflate 1000000}]")
	same(t, "others", slices.Concat(e.Threads, e.Processes),
		"[{pool 1000000 work 1000000} {gzip 1000000 compress 1000000}]")
	same(t, "totals", []time.Duration{c.Perf, c.PerfAll, *c.GoProfile}, "[6ms 7ms 14ms]")
	var rows []string
	for _, f := range c.Functions {
		rows = append(rows, fmt.Sprint(f.Func, " ", f.GoProfile, f.Perf, *f.Kernel, f.C))
	}
	same(t, "rows", strings.Join(rows, "; "), "main.load 5ms 3ms 3ms 0s; main.pack 4ms 1ms 0s 1ms; "+
		"main.hash 3ms 1ms 0s 0s; [threads outside Go] 2ms 1ms 0s 1ms")
}

func TestComparisonAllowsForLostCallers(t *testing.T) {
	goProfile := new(profile.Profile)
	for _, names := range []string{"runtime.memmove main.put main.fill", "crypto/sha256.block main.hash main.main",
		"sort.Ints main.order main.main", "sort.Ints main.unseen main.other"} {
		sample := profile.Sample{Value: 2e6}
		for name := range strings.FieldsSeq(names) {
			sample.Stack = append(sample.Stack, stack.Frame{Func: name})
		}
		goProfile.Samples = append(goProfile.Samples, sample)
	}
	d := parse(t, script("cpu-clock", "app 7/7 < runtime.memmove < main.fill",
		"app 7/7 < crypto/sha256.block.abi0 < [unknown]",
		"app 7/7 < sort.Ints < main.order < main.main", "app 7/7 < sort.Ints < main.main"))
	var rows []string
	for _, f := range d.Summarize(Options{Top: 9, GoProfile: goProfile}).Comparison.Functions {
		rows = append(rows, fmt.Sprint(f.Func, " ", f.GoProfile, f.Perf))
	}
	same(t, "rows", strings.Join(rows, "; "), "crypto/sha256.block 2ms 1ms; main.fill 2ms 1ms; main.order 2ms 1ms; "+
		"main.unseen 2ms 0s; main.main 0s 1ms")
}

func TestKernelIsAbsentUnlessSampled(t *testing.T) {
	same(t, "the kernel", parse(t, script("cpu-clock:u", "app 7/7 < main.f < main.main")).Summarize(Options{}).
		Events[0].Kernel, "<nil>")
}

func TestCaveats(t *testing.T) {
	const inGo = "app 7/7 < main.f < main.main"
	for want, text := range map[string]string{
		"[]":                       mixed,
		"[perf-user-only]":         script("cpu-clock/freq=99/u", inGo),
		"[perf-no-call-graph]":     script("cycles", "app 7/7 < main.f"),
		"[perf-no-symbols]":        script("cycles", inGo, "app 7/7 < [unknown]"),
		"[perf-no-kernel-symbols]": script("cycles", "app 7/7 < k:[unknown] < main.f"),
		"[perf-lost-callers]":      script("cycles", inGo, "app 7/7 < qsort"),
		"[perf-truncated-stacks]":  script("cycles", "app 7/7"+strings.Repeat(" < main.f", deepestStack)),
	} {
		d, ids := parse(t, text), []string{}
		for _, c := range d.Caveats(d.Events[0]) {
			ids = append(ids, c.ID)
		}
		same(t, "caveats", ids, want)
	}
}

func TestCopyWithout(t *testing.T) {
	var out strings.Builder
	if err := CopyWithout(&out, strings.NewReader(script("cycles", "app 7/7 < main.f", "goscope 3/4 < main.g",
		"a 3/ 7/7 < main.h")), 3); err != nil {
		t.Fatal(err)
	}
	same(t, "the copy", folded(parse(t, out.String())),
		"app|7|7|cycles|1000000 count|main.f\na 3/|7|7|cycles|1000000 count|main.h")
}

func FuzzParse(f *testing.F) {
	f.Add(mixed)
	f.Add("  app  5/6  [000]   713.6:     4 a:b: fd: 3     7fb320b36b74 read (/lib/libc.so.6)\n")
	f.Fuzz(func(t *testing.T, text string) {
		IsScript([]byte(text))
		d, err := Parse(t.Context(), strings.NewReader(text), Window{})
		if err != nil {
			return
		}
		for i, e := range d.Summarize(Options{Top: 3, GoProfile: new(profile.Profile)}).Events {
			d.Caveats(d.Events[i])
			sum := e.Unknown
			for _, part := range []*int64{e.Go, e.Kernel, e.C, e.OtherThreads, e.OtherProcesses} {
				if part != nil {
					sum += *part
				}
			}
			if sum != e.Total {
				t.Errorf("the places add up to %d of %d", sum, e.Total)
			}
		}
	})
}

func TestKindsOfCoreAreOneEvent(t *testing.T) {
	d := parse(t, script("cpu_atom/cycles/P", "app 7/7 < main.f")+script("cpu_core/cycles/P", "app 7/7 < main.f"))
	same(t, "the events", len(d.Events), "1")
	same(t, "the sum", folded(d), "app|7|7|cycles:P|2000000 count|main.f")
	for name, want := range map[string]string{
		"cpu_core/cycles/":                   "cycles",
		"cpu_core/cycles:u/":                 "cycles:u",
		"cpu_atom/cache-misses,period=9/u":   "cache-misses/period=9/u",
		"armv8_cortex_a53/cycles/":           "cycles",
		"cpu_core/event=0xc6,umask=0x1/":     "cpu_core/event=0xc6,umask=0x1/",
		"uncore_imc_free_running/data_read/": "uncore_imc_free_running/data_read/",
	} {
		same(t, name, onAnyCore(name), want)
	}
}
