package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/render"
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
	limit      float64
}

// overheadOutputOf finds mistakes before minutes are spent on measuring.
func overheadOutputOf(f *flagReader) overheadOutputs {
	out := overheadOutputs{
		json: f.Bool("json"), text: !f.Bool("json"), files: map[string]string{},
		show: choicesOrAll(f, "show", render.OverheadSections...), limit: f.percent("fail-above"),
	}
	inUse := append(resultFiles(f.Command),
		f.String("o"), f.String("resume"), f.String("config"), f.String("json-file"))
	for _, format := range overheadFormats {
		flag, name := format.flag, f.text(format.flag)
		if name == "-" {
			f.refuse(!out.text, "only one format can go to standard output; give -%s a file", flag)
			out.text = false
		} else if name != "" {
			f.refuse(isFolder(name) || !isFolder(filepath.Dir(name)),
				"-%s %q must name a file in a folder that exists", flag, name)
			f.refuse(isAmong(name, inUse), "-%s would overwrite %s, which this command also uses", flag, name)
		}
		out.files[flag], inUse = name, append(inUse, name)
	}
	return out
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// writeOverhead writes every output, and the warnings after the first few that have been shown.
func (a *app) writeOverhead(out overheadOutputs, sets []*store.Set, shown int) (_ *result.Report, err error) {
	o := render.Overhead{Report: result.Analyse(sets...)}
	a.warnAll(o.Warnings[shown:])
	switch {
	case out.json:
		err = render.JSON(a.stdout, o.Report)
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

// resultFiles includes the arguments, so that '-results *.jsonl' works.
func resultFiles(cmd *cli.Command) (names []string) {
	for _, name := range slices.Concat(cmd.StringSlice("results"), cmd.Args().Slice()) {
		if !isAmong(name, names) {
			names = append(names, name)
		}
	}
	return names
}

func isAmong(file string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return outfile.SamePlace(file, other) })
}
