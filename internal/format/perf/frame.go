package perf

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/stack"
)

// code is whose instructions a frame runs.
type code string

const (
	goCode      code = "go"
	kernelCode  code = "kernel"
	cCode       code = "c"       // or any other language
	unnamedCode code = "unknown" // in user mode, in a file that may be a stripped Go program
	vdsoCode    code = "vdso"    // the kernel's clock, which runs as part of its caller
)

type frame struct {
	id    int
	name  string
	code  code
	named bool
}

const (
	noSymbol     = "[unknown]"
	kernelSuffix = "_[k]" // as flame graph tools mark it
)

// rawFrame is a line such as "4b1244 main.f+0x64 (/bin/app)".
type rawFrame struct {
	address      uint64
	symbol, file string
}

func parseFrame(line string) (f rawFrame, ok bool) {
	address, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	var err error
	f.address, err = strconv.ParseUint(address, 16, 64)
	if err != nil {
		return f, false
	}
	f.symbol = " " + rest
	if strings.HasSuffix(rest, ")") {
		// Both a symbol and a path may hold spaces and parentheses.
		open := max(strings.LastIndex(f.symbol, " (/"), strings.LastIndex(f.symbol, " (["))
		last := strings.LastIndex(f.symbol, " (")
		if last > open && !strings.ContainsAny(f.symbol[last+2:len(f.symbol)-1], " ()") {
			open = last
		}
		if open >= 0 {
			f.symbol, f.file = f.symbol[:open], f.symbol[open+2:len(f.symbol)-1]
		}
	}
	if i := strings.LastIndex(f.symbol, "+0x"); i >= 0 {
		f.symbol = f.symbol[:i]
	}
	f.symbol = strings.TrimSpace(f.symbol)
	return f, true
}

// inKernel goes by the address too, since modules and BPF programs have files of their own.
func (f rawFrame) inKernel() bool {
	return f.address>>56 == 0xff || strings.HasPrefix(f.file, "[kernel.") || strings.HasPrefix(f.file, "[guest.kernel")
}

var (
	// cSuffix is what C compilers and linkers add: a clone's number, or a version.
	cSuffix = regexp.MustCompile(
		`(\.(part|isra|constprop|lto_priv|llvm|__uniq|cold|localalias)(\.\d+)?)+$|@@.*$|@[A-Z].*$`)
	// goName begins with an import path. Names of C++, Rust and Java have :: or ;.
	goName    = regexp.MustCompile(`^(type:|go:|[\pL\pN_][\pL\pN_.~%+/-]*\.[\pL_(])`)
	sharedLib = regexp.MustCompile(`\.so(\.\d+)*$|^perf-\d+\.map$`)

	// goAssembly are the routines in Go's own assembly that have no package in their names.
	goAssembly = regexp.MustCompile(
		`^((aeshash|cmp|count|index|indexbyte|memeq)body|callRet|gcWriteBarrier|gogo|` +
			`gosave_systemstack_switch|setg_gcc|addMulVVWx|polyHashADInternal|p256(IsZero|(Mul|Sqr|` +
			`Sub)Internal)|(_rt0|_expand_key|expandAVX512)_\w+)$`)
)

// identify names a frame as Go's own profiles would.
func identify(symbol, file string, kernel bool) frame {
	symbol, file = plaintext.Clean(symbol), plaintext.Clean(path.Base(strings.TrimSuffix(file, " (deleted)")))
	f := frame{name: cSuffix.ReplaceAllString(symbol, ""), code: cCode, named: symbol != "" && symbol != noSymbol}
	if !f.named {
		f.name = noSymbol
		if file != noSymbol && file != "." && !kernel {
			f.name = "[unknown in " + strings.Trim(file, "[]") + "]"
		}
	}
	switch {
	case kernel:
		f.name, f.code = f.name+kernelSuffix, kernelCode
	case file == "[vdso]":
		f.code = vdsoCode
	case !f.named && !sharedLib.MatchString(file):
		f.code = unnamedCode
	case f.named && !strings.HasSuffix(file, ".map") && isGo(symbol, f.name):
		name := strings.TrimSuffix(strings.TrimSuffix(symbol, ".abi0"), ".abiinternal")
		f.name, f.code = withoutTypeArguments(name), goCode
	}
	return f
}

// isGo is given a symbol, and what remains of it as a C name.
func isGo(symbol, asC string) bool {
	return goAssembly.MatchString(symbol) || goName.MatchString(asC) && !strings.Contains(asC, "::")
}

// withoutTypeArguments spares the compiler's functions for a type, whose brackets are an array's.
func withoutTypeArguments(name string) string {
	if strings.HasPrefix(name, "type:") {
		return name
	}
	return stack.WithoutTypeArguments(name)
}

// threadRoot matches the frames below a thread's or a goroutine's real work.
var threadRoot = regexp.MustCompile(`^runtime\.(goexit|mstart[01]?|mcall|rt0_go|clone|systemstack|morestack)$`)

// provesGoThread is false for the runtime's other functions, as its signal handler also runs on threads of C.
func (f *frame) provesGoThread() bool {
	pkg := stack.Package(f.name)
	return f.code == goCode && (threadRoot.MatchString(f.name) ||
		pkg != "" && pkg != "runtime" && !strings.HasPrefix(pkg, "internal/") && !strings.HasPrefix(pkg, "runtime/"))
}
