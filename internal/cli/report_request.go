package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/report"
)

// reportRequest is 'report -trace-id'.
func (a *app) reportRequest(ctx context.Context, cmd *cli.Command) error {
	for _, name := range cmd.LocalFlagNames() {
		if !slices.Contains([]string{"trace-id", "json", "top", "no-compiler"}, name) {
			return usageErrorf(cmd, "-trace-id reports on one request, and does not go with -%s", name)
		}
	}
	if cmd.Int("top") < 1 {
		return usageErrorf(cmd, "-top must be at least 1")
	}
	id, inputs, err := requestOf(cmd)
	if err != nil {
		return err
	}
	sides, closeAll, err := a.openAll(inputs)
	if err != nil {
		return err
	}
	defer closeAll()
	found, err := request.Find(ctx, slices.Concat(sides...), id, request.Options{Steps: cmd.Int("top"), Progress: a.readProgress})
	if err != nil {
		return err
	}
	for _, warning := range found.Warnings {
		a.warn(warning)
	}
	if cmd.Bool("json") {
		return report.OfRequest(found).WriteJSON(a.stdout)
	}
	var words []string
	for _, input := range cmd.Args().Slice() {
		words = append(words, shellWord(input))
	}
	// More could not be shown, and would overflow when it is multiplied.
	top := min(cmd.Int("top"), len(found.Spans)+len(found.Path.Parts))
	return report.OfRequest(found).WriteText(a.stdout, report.TextOptions{Terminal: terminalOf(a.stdout), Top: top, Input: strings.Join(words, " ")})
}

// requestOf returns the id that -trace-id gives, and the inputs to search, of which there may be any number.
func requestOf(cmd *cli.Command) (id request.ID, inputs []string, err error) {
	id, err = request.ParseID(cmd.String("trace-id"))
	if err != nil {
		return id, nil, usageErrorf(cmd, "-trace-id %v", err)
	}
	for _, input := range cmd.Args().Slice() {
		if !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	inputs, err = orNewest(inputs)
	return id, inputs, err
}

// openAll returns the recordings of each input.
func (a *app) openAll(inputs []string) (sides [][]*recording.Recording, closeAll func(), err error) {
	var opened []*recording.Input
	closeAll = func() {
		for _, in := range opened {
			_ = in.Close() // it was only read
		}
	}
	for _, name := range inputs {
		in, err := recording.Open(name, a.stdin)
		if err != nil {
			closeAll()
			return nil, nil, err
		}
		opened, sides = append(opened, in), append(sides, in.Recordings)
	}
	return sides, closeAll, nil
}
