package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/version"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/render"
)

func (a *app) versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print goscope's version",
		Description: "Examples:\n  goscope version -json",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print it as one JSON object"}},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return usageErrorf(cmd, "version takes no arguments")
			}
			return a.printVersion(cmd.Bool("json"))
		},
	}
}

// versionFlag is local, so that commands do not inherit it.
func versionFlag() cli.Flag {
	return &cli.BoolFlag{Name: "version", Usage: "print goscope's version", Local: true, HideDefault: true}
}

func (a *app) printVersion(asJSON bool) error {
	build := version.Current()
	if asJSON {
		return render.JSON(a.stdout, struct {
			Schema int `json:"schema"`
			version.Build
		}{model.Schema, build})
	}
	_, err := fmt.Fprintf(a.stdout, "goscope %s %s %s/%s\n", build.Version, build.GoVersion, build.OS, build.Arch)
	return err
}
