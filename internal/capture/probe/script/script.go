// Package script writes a plan of probes for bpftrace or Delve.
package script

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/capture/probe"
)

// Writers are the tools' scripts, by the tools' names.
var Writers = map[string]func(*probe.Plan, probe.Target) (string, error){"bpftrace": Bpftrace, "delve": Delve}

var (
	notIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)
	// bpftrace reads wildcards and colons even between quotes, and has no escape for them.
	unsafePath = regexp.MustCompile(`[*?\[\]:"\\\pC]`)
)

// Bpftrace returns a program that prints each call with its first arguments, and counts them.
func Bpftrace(plan *probe.Plan, target probe.Target) (string, error) {
	// With --unsafe, bpftrace would take each address for an offset in the file, and break the code there.
	if plan.Binary.Stripped {
		return "", errors.New("the binary is stripped, and bpftrace cannot place probes safely without symbols; " +
			"leave out -print, or build without -ldflags=-s")
	}
	path, pid, usage := target.Path, "cpid", "-c 'BINARY ARGUMENTS'"
	if target.PID != 0 {
		pid = strconv.Itoa(target.PID)
		path, usage = "/proc/"+pid+"/exe", "-p "+pid
	}
	if unsafePath.MatchString(path) {
		return "", fmt.Errorf("bpftrace cannot name the path %q; link the binary to a plainer one, or use -pid", path)
	}
	var text, restarts strings.Builder
	fmt.Fprintf(&text, `// Run: bpftrace %s FILE
// Go passes integer and pointer arguments in ax, bx, cx, di, si and r8 to r11.
// Add no return probe, and do not pass --unsafe: both can crash the program.
`, usage)
	header := func(address uint64) string {
		return fmt.Sprintf("\nuprobe:\"%s\":%#x /pid == %s/ {\n", path, address, pid)
	}
	for i, f := range plan.Funcs {
		counter := fmt.Sprintf("@calls_%d_%s", i+1, notIdentifier.ReplaceAllString(f.Name, "_"))
		for _, body := range f.Bodies {
			if body.Loops {
				fmt.Fprintf(&text, "\n// %s is left out: it begins with a loop, whose every turn would count.\n",
					formatText(f.Name))
				continue
			}
			fmt.Fprintf(&text, "%s\t%s = sum(1);\n"+
				"\tprintf(\"%s ax=%%ld bx=%%ld cx=%%ld\\n\", reg(\"ax\"), reg(\"bx\"), reg(\"cx\"));\n}\n",
				header(body.Start), counter, formatText(f.Name))
			fmt.Fprintf(&restarts, "\tif ($from > %d && $from < %d) { %s = sum(-1); }\n", body.Start, body.End, counter)
		}
	}
	if restarts.Len() == 0 {
		return "", fmt.Errorf("%s begins with a loop, so an entry probe cannot count its calls; leave out -print",
			plan.Funcs[0].Name)
	}
	morestack := plan.Binary.Morestack()
	fmt.Fprintf(&text, `
// A function starts again after its stack has grown or it was preempted.
// That prints its line twice; this takes it out of the count.%s	$from = *(uint64 *)reg("sp") - reg("ip") + %d;
%s}
`, header(morestack), morestack, restarts.String())
	return text.String(), nil
}

var notFormatText = regexp.MustCompile(`[%"\\\pC]`)

// formatText makes a name fit for a printf format of bpftrace, which has no escape for %.
func formatText(name string) string {
	return notFormatText.ReplaceAllString(strings.ReplaceAll(name, "%2e", "."), "?")
}

// Delve returns a Starlark script that prints each call with its arguments, and counts them.
func Delve(plan *probe.Plan, target probe.Target) (string, error) {
	usage := "exec BINARY"
	if target.PID != 0 {
		usage = "attach " + strconv.Itoa(target.PID)
	}
	var names strings.Builder
	for _, f := range plan.Funcs {
		for _, body := range f.Bodies {
			fmt.Fprintf(&names, "    %s: %s,\n", strconv.Quote(body.Symbol), strconv.Quote(f.Name))
		}
	}
	return fmt.Sprintf(delveScript, usage, names.String()), nil
}

const delveScript = `# Save this as probe.star, run 'dlv %s', and enter 'source probe.star'.
# Delve stops the whole program at each call, and shows no arguments without debug information.
# Ctrl-C cancels the script before its totals, so each line has the number of its call.

functions = {
%s}

RESULT = 16 # Delve lists results among the arguments, with this flag

def main():
    load_args = {
        "FollowPointers": True, "MaxVariableRecurse": 1,
        "MaxStringLen": 64, "MaxArrayValues": 8, "MaxStructFields": -1,
    }
    names, counts = {}, {}
    for symbol, name in functions.items():
        made = create_breakpoint({"FunctionName": symbol, "LoadArgs": load_args})
        names[made.Breakpoint.ID] = name
        counts[name] = 0
    hit = True
    while hit:
        hit = False
        state = raw_command("continue").State
        if state.Exited:
            break
        for thread in state.Threads:
            if thread.Breakpoint != None and thread.Breakpoint.ID in names:
                hit = True
                name = names[thread.Breakpoint.ID]
                counts[name] += 1
                arguments = [a for a in thread.BreakpointInfo.Arguments if not int(a.Flags) & RESULT]
                print(name, "#" + str(counts[name]), *[a.Name + "=" + describe(a) for a in arguments])
    for name, count in counts.items():
        print("calls", name, count)

def describe(argument):
    return "?" if argument.Unreadable else repr(argument.Value)
`
