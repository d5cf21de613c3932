package inject

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Toolexec runs build tools for the go command.
type Toolexec struct {
	Method Method
	Calls  Calls
	// Sleeps links the recorder of a binary that is deployed.
	Sleeps bool
	// ImportPath and GOOS are what the go command puts in TOOLEXEC_IMPORTPATH and GOOS.
	ImportPath, GOOS string
	// Imports has the lines of an import configuration for MainImports and all that they import.
	Imports string
	// Wrapper is the user's own -toolexec command, which runs inside this one.
	Wrapper        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// MisfitError says that a package compiles, but not with the recorder in it.
type MisfitError struct {
	Package string
	Cause   error
}

func (e *MisfitError) Error() string {
	if e == errPlugins {
		return "the program can load plugins, which need Go's packages unchanged"
	}
	return fmt.Sprintf("the recorder does not fit this toolchain's package %s (%v)", e.Package, e.Cause)
}

// Run runs tool. If the tool fails, the error is an *exec.ExitError.
func (t *Toolexec) Run(tool string, args []string) error {
	name := strings.TrimSuffix(filepath.Base(tool), ".exe")
	if name == "asm" {
		return t.assemble(tool, args)
	}
	if t.Method == Full && !t.Sleeps {
		args = keepDebugInfo(name, args)
	}
	if name == "link" || flagValue(args, "-p") == "main" {
		var err error
		args, err = t.addImports(args)
		if err != nil {
			return err
		}
	}
	marks := name == "link" && t.Sleeps
	switch {
	case name != "compile" && !marks || t.Method == None:
		return t.run(tool, args, t.Stdout, t.Stderr)
	case slices.Equal(args, []string{"-V=full"}):
		return t.printVersion(tool, args)
	case marks:
		return t.run(tool, append(t.Method.markFlags(), args...), t.Stdout, t.Stderr)
	}
	if t.Method != MainOnly && loadsPlugins(args) {
		return errPlugins
	}
	probed := slices.ContainsFunc(args, isMarker) && t.Calls.includes(t.ImportPath)
	args = slices.DeleteFunc(slices.Clone(args), isMarker)
	pkg := flagValue(args, "-p")
	c, changed := changes[t.Method][pkg]
	if edits, isRouter := routers[pkg]; isRouter && t.Method == Full &&
		t.compileChanged(tool, args, pkg, change{edits: edits}, probed) == nil {
		return nil
	}
	if !changed && !probed {
		return t.run(tool, args, t.Stdout, t.Stderr)
	}
	cause := t.compileChanged(tool, args, pkg, c, probed)
	if cause == nil {
		return nil
	}
	// If the package is at fault, the user should see its errors, not ours.
	if err := t.run(tool, args, t.Stdout, t.Stderr); err != nil {
		return err
	}
	if probed {
		return fmt.Errorf("package %s does not compile with probes in it (%w)\nLeave it out of -calls", pkg, cause)
	}
	return &MisfitError{pkg, cause}
}

// assemble adds files to an object of the package's own, since the go command packs no other.
func (t *Toolexec) assemble(tool string, args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return filepath.Base(arg) == "asm_amd64.s" }) {
		pkg := flagValue(args, "-p")
		for _, name := range changes[t.Method][pkg].amd64 {
			file, err := writeSource(name, pkg, filepath.Dir(flagValue(args, "-o")))
			if err != nil {
				return err
			}
			args = append(slices.Clip(args), file)
		}
	}
	return t.run(tool, args, t.Stdout, t.Stderr)
}

// printVersion adds the recorder to a tool's identity, which is in the
// keys of the build cache. Builds with and without it then never mix.
func (t *Toolexec) printVersion(tool string, args []string) error {
	var out strings.Builder
	if err := t.run(tool, args, &out, t.Stderr); err != nil {
		return err
	}
	fingerprint, err := t.Method.fingerprint()
	if err != nil {
		return err
	}
	// No space: of a development compiler's line, go keeps only the last word.
	_, err = fmt.Fprintf(t.Stdout, "%s+goscope.%s\n", strings.TrimSpace(out.String()), fingerprint)
	return err
}

func (t *Toolexec) compileChanged(tool string, args []string, pkg string, c change, probed bool) error {
	// For pkg@version, go may switch to a toolchain that BestMethod never saw.
	if release := flagValue(args, "-goversion"); t.Method == Full && !knownRelease(release) {
		return fmt.Errorf("unknown release %q", release)
	}
	firstFile := len(args)
	for firstFile > 0 && strings.HasSuffix(args[firstFile-1], ".go") {
		firstFile--
	}
	// The output's folder is private to this package, and go removes it.
	dir := filepath.Dir(flagValue(args, "-o"))
	files, err := c.apply(pkg, t.GOOS, args[firstFile:], dir)
	if err == nil && probed {
		files, err = t.Calls.instrument(pkg, flagValue(args, "-goversion"), files, dir)
	}
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := t.run(tool, slices.Concat(args[:firstFile], files), &out, &out); err != nil {
		firstLine, _, _ := strings.Cut(out.String(), "\n")
		if _, message, ok := strings.Cut(firstLine, ": "); ok {
			return errors.New(message)
		}
		return err
	}
	_, err = out.WriteTo(t.Stdout)
	return err
}

func (t *Toolexec) run(tool string, args []string, stdout, stderr io.Writer) error {
	argv := slices.Concat(t.Wrapper, []string{tool}, args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Stdin, stdout, stderr
	return cmd.Run()
}

func flagValue(args []string, name string) string {
	if i := slices.Index(args, name); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}
