package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/render"
)

// The library's help writes flags with two dashes, and does not wrap. This variable is its only hook.
func init() {
	cli.HelpPrinter = func(w io.Writer, _ string, data any) {
		if cmd, ok := data.(*cli.Command); ok {
			_ = helpOf(cmd).WriteText(w, terminalOf(w)) // the hook has no way to fail
		}
	}
}

func helpOf(cmd *cli.Command) render.Help {
	help := render.Help{Name: cmd.FullName(), Summary: cmd.Usage, Description: cmd.Description}
	help.Usage = cmp.Or(cmd.UsageText, strings.TrimSpace(cmd.FullName()+" [flags] "+cmd.ArgsUsage))
	add := func(title string, item render.HelpItem) {
		i := slices.IndexFunc(help.Lists, func(list render.HelpList) bool { return list.Title == title })
		if i < 0 {
			i, help.Lists = len(help.Lists), append(help.Lists, render.HelpList{Title: title})
		}
		help.Lists[i].Items = append(help.Lists[i].Items, item)
	}
	if cmd == cmd.Root() {
		for _, sub := range cmd.VisibleCommands() {
			if sub.Name != "help" {
				add("Commands", render.HelpItem{Term: sub.Name, Text: sub.Usage})
			}
		}
	}
	for _, flag := range cmd.VisibleFlags() {
		if f, ok := flag.(describedFlag); ok && f.Names()[0] != "help" {
			add(cmp.Or(f.GetCategory(), "Flags"), flagHelp(f))
		}
	}
	return help
}

type describedFlag interface {
	cli.Flag
	cli.DocGenerationFlag
	cli.CategorizableFlag
}

// flagHelp names a flag's value after the word that its usage has in backquotes. Every duration is D.
func flagHelp(f describedFlag) render.HelpItem {
	item := render.HelpItem{Term: "-" + strings.Join(f.Names(), ", -"), Text: strings.ReplaceAll(f.GetUsage(), "`", "")}
	if !f.TakesValue() {
		return item
	}
	if parts := strings.Split(f.GetUsage(), "`"); f.TypeName() == "duration" {
		item.Term += " D"
	} else if len(parts) > 1 {
		item.Term += " " + strings.ToUpper(parts[1])
	}
	if value := cmp.Or(f.GetDefaultText(), strings.Trim(f.GetValue(), `"`)); value != "" && f.IsDefaultVisible() {
		item.Text += " (default: " + value + ")"
	}
	return item
}

// unknownCommand serves both "goscope NAME" and "goscope help NAME".
func unknownCommand(root *cli.Command, name string) error {
	return usageErrorf(root, "unknown command %q; did you mean %q?", name, cli.SuggestCommand(root.Commands, name))
}

// helpCommand replaces the library's, which every command would inherit, so that no input could be named "help" or "h".
func helpCommand() *cli.Command {
	return &cli.Command{
		Name: "help", Aliases: []string{"h"}, Usage: "show how to use a command", UsageText: "goscope help [command]",
		Description: "Examples:\n  goscope help report",
		Action: func(ctx context.Context, cmd *cli.Command) error {
			root, name := cmd.Root(), cmd.Args().First()
			switch {
			case name == "":
				return cli.ShowRootCommandHelp(root)
			case root.Command(name) == nil:
				return unknownCommand(root, name)
			}
			return cli.ShowCommandHelp(ctx, root, name)
		},
	}
}
