package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/render"
)

const (
	standardStream = "-"
)

var overheadFormats = []struct {
	flag  string
	write func(render.Overhead, []*store.Set, io.Writer) error
}{
	{"html", func(o render.Overhead, _ []*store.Set, w io.Writer) error { return o.WriteHTML(w) }},
	{"csv", func(_ render.Overhead, sets []*store.Set, w io.Writer) error { return store.WriteCSV(w, sets) }},
	{"summary-csv", func(o render.Overhead, _ []*store.Set, w io.Writer) error { return o.WriteSummaryCSV(w) }},
	{"benchfmt", func(o render.Overhead, _ []*store.Set, w io.Writer) error { return o.WriteBenchmarks(w) }},
}

// overheadOutputs is what to do with the results.
type overheadOutputs struct {
	json, text bool
	show       []render.Section
	files      map[string]string // by flag
	limit      *float64
}

// overheadOutputOf finds mistakes before minutes are spent on measuring.
func overheadOutputOf(cmd *cli.Command) (out overheadOutputs, err error) {
	out = overheadOutputs{json: cmd.Bool("json"), text: !cmd.Bool("json"), files: map[string]string{}}
	out.show, err = choicesOrAll(cmd, "show", render.OverheadSections...)
	if err != nil {
		return out, err
	}
	if cmd.IsSet("fail-above") {
		out.limit = new(float64)
		*out.limit, err = percentFlag(cmd, "fail-above")
		if err != nil {
			return out, err
		}
	}
	inUse := append(resultFiles(cmd), cmd.String("o"), cmd.String("resume"), cmd.String("config"), cmd.String("json-file"))
	for _, format := range overheadFormats {
		name := cmd.String(format.flag)
		switch {
		case !cmd.IsSet(format.flag):
			continue
		case name == standardStream && !out.text:
			return out, usageErrorf(cmd, "only one format can go to standard output; give -%s a file", format.flag)
		case name == standardStream:
			out.text = false
		case name == "" || isFolder(name) || !isFolder(filepath.Dir(name)):
			return out, usageErrorf(cmd, "-%s %q must name a file in a folder that exists", format.flag, name)
		case slices.ContainsFunc(inUse, func(other string) bool { return isSamePlace(name, other) }):
			return out, usageErrorf(cmd, "-%s would overwrite %s, which this command also uses", format.flag, name)
		}
		out.files[format.flag], inUse = name, append(inUse, name)
	}
	return out, nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// resultFiles includes the arguments, so that '-results *.jsonl' works.
func resultFiles(cmd *cli.Command) []string {
	var names []string
	for _, name := range slices.Concat(cmd.StringSlice("results"), cmd.Args().Slice()) {
		if !slices.ContainsFunc(names, func(other string) bool { return isSamePlace(name, other) }) {
			names = append(names, name)
		}
	}
	return names
}

func (a *app) readResults(name string) (*store.Set, error) {
	if name == standardStream {
		return store.Read("standard input", a.stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return store.Read(name, file)
}

// writeOverhead writes every output, and the warnings after the first few that have been shown.
func (a *app) writeOverhead(out overheadOutputs, sets []*store.Set, shown int) (*result.Report, error) {
	o := render.Overhead{Report: result.Analyse(sets...)}
	for _, warning := range o.Warnings[shown:] {
		a.warn(warning)
	}
	var err error
	switch {
	case out.json:
		err = o.WriteJSON(a.stdout)
	case out.text:
		err = o.WriteText(a.stdout, terminalOf(a.stdout), out.show)
	}
	for _, format := range overheadFormats {
		if name := out.files[format.flag]; err == nil && name != "" {
			err = a.writeOutputAs(0o666, name, func(w io.Writer) error { return format.write(o, sets, w) })
		}
	}
	return o.Report, err
}

func overheadGate(out overheadOutputs, r *result.Report) error {
	if out.limit == nil {
		return nil
	}
	return gateExit(gate.Overhead(*out.limit, r))
}
