// Package goflags reads the command lines of go run and go test, far enough to
// find the packages and the few flags that goscope has to replace or repeat.
package goflags

import (
	"fmt"
	"go/build"
	"path/filepath"
	"slices"
	"strings"
)

// Flag is one flag of a command line.
type Flag struct {
	Name  string // without dashes
	Value string
	Args  []string // as typed: one word, or two
}

// Flags are flags in the order typed.
type Flags []Flag

// Lookup returns the value that the go command would use for the flag.
func (fs Flags) Lookup(name string) (value string, ok bool) {
	for _, f := range slices.Backward(fs) {
		if f.Name == name {
			return f.Value, true
		}
	}
	return "", false
}

// Without leaves out the named flags.
func (fs Flags) Without(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(fs), func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Compilation keeps the flags that decide how standard packages compile.
func (fs Flags) Compilation() Flags {
	return slices.DeleteFunc(slices.Clone(fs), func(f Flag) bool { return !known[f.Name].compilation })
}

// Unknown returns the name of the first that is not known to be the go command's, or "".
func (fs Flags) Unknown() string {
	if i := slices.IndexFunc(fs, isUnknown); i >= 0 {
		return fs[i].Name
	}
	return ""
}

// Args turns the flags back into words.
func (fs Flags) Args() []string {
	var args []string
	for _, f := range fs {
		args = append(args, f.Args...)
	}
	return args
}

type flagKind struct{ takesValue, compilation bool }

var known = func() map[string]flagKind {
	kinds := map[string]flagKind{}
	for kind, names := range map[flagKind]string{
		{takesValue: true, compilation: true}: `asmflags buildmode compiler gcflags installsuffix mod modfile overlay
			p pgo pkgdir tags`,
		{compilation: true}: "asan linkshared msan race trimpath",
		{takesValue: true}: `C covermode coverpkg debug-actiongraph debug-runtime-trace debug-trace exec gccgoflags
			ldflags toolexec bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz
			fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction o outputdir
			parallel run shuffle skip timeout trace vet`,
		{}: "a artifacts benchmem buildvcs c cover failfast fullpath json modcacherw n short v work x",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg != "--" }

// Leading cuts the flags off the front of args. It knows which of go's flags
// take a value; own names further ones that do.
func Leading(args []string, own ...string) (flags Flags, rest []string, err error) {
	for len(args) > 0 && isFlag(args[0]) {
		name, value, joined := strings.Cut(strings.TrimPrefix(args[0][1:], "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		if name == "args" {
			break
		}
		words := 1
		if !joined && (known[name].takesValue || slices.Contains(own, name)) {
			if len(args) == 1 {
				return nil, nil, fmt.Errorf("flag -%s needs a value", name)
			}
			value, words = args[1], 2
		}
		flags = append(flags, Flag{name, value, args[:words]})
		args = args[words:]
	}
	return flags, args, nil
}

// Command is the command line of go run or go test.
type Command struct {
	Flags    Flags
	Packages []string // patterns, or .go files
	Rest     []string // for the program or the test binary, passed on untouched
}

// ParseRun splits what follows the flags of go run.
func ParseRun(flags Flags, args []string) Command {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	n := 0
	for n < len(args) && isGoFile(args[n]) {
		n++
	}
	n = min(max(n, 1), len(args))
	return Command{flags, args[:n], args[n:]}
}

// ParseTest splits what follows the first flags of go test, which takes more
// flags after the packages.
func ParseTest(flags Flags, args []string) (Command, error) {
	c := Command{Flags: slices.Clone(flags)}
	// After a flag that go does not know, words are no longer packages.
	if flags.Unknown() == "" {
		for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			c.Packages, args = append(c.Packages, args[0]), args[1:]
		}
	}
	for {
		more, rest, err := Leading(args)
		if err != nil {
			return Command{}, err
		}
		c.Flags, args = append(c.Flags, more...), rest
		if len(args) == 0 || len(c.Flags) == 0 || strings.HasPrefix(args[0], "-") {
			break
		}
		// Go takes a word after such a flag as its value, and reads on.
		last := &c.Flags[len(c.Flags)-1]
		if !isUnknown(*last) || len(last.Args) > 1 || strings.Contains(last.Args[0], "=") {
			break
		}
		last.Value, last.Args, args = args[0], []string{last.Args[0], args[0]}, args[1:]
	}
	c.Rest = args
	return c, nil
}

// OnePackage reports whether the command cannot match more than one package.
func (c Command) OnePackage() bool {
	if len(c.Packages) == 0 || isGoFile(c.Packages[0]) {
		return true
	}
	pattern := c.Packages[0]
	return len(c.Packages) == 1 && !strings.Contains(pattern, "...") &&
		!slices.Contains([]string{"all", "cmd", "std", "tool", "work"}, pattern)
}

// HasVersion reports whether an argument is PACKAGE@VERSION. In the path of a folder or a file, @ means nothing.
func HasVersion(arg string) bool {
	isPath := isGoFile(arg) || filepath.IsAbs(arg) || build.IsLocalImport(filepath.ToSlash(arg))
	return !isPath && strings.Contains(arg, "@")
}

func isUnknown(f Flag) bool {
	_, ok := known[f.Name]
	return !ok
}

func isGoFile(arg string) bool { return strings.HasSuffix(arg, ".go") }
