package cli

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture/goflags"
)

// The library's script for bash gives the line to eval, so that a Tab after
// "goscope run . >" would run the program.
//
//go:embed completion.bash
var bashCompletion string

// The library's script for fish turns file names off, and most commands take one.
const fishFiles = "\ncomplete -c goscope -n 'not __fish_use_subcommand' -F\n"

// withCompletion adds the completion command, and the answers to its scripts.
// Those call goscope with the words typed so far, and one flag after them.
func (a *app) withCompletion(root *cli.Command, args []string) *cli.Command {
	root.EnableShellCompletion = true
	root.ConfigureShellCompletionCommand = a.configureCompletion
	for _, cmd := range append(root.Commands, root) {
		cmd.ShellComplete = func(_ context.Context, cmd *cli.Command) {
			typed := args[1 : len(args)-1]
			if cmd != root {
				typed = typed[slices.Index(typed, cmd.Name)+1:]
			}
			for _, line := range suggestions(cmd, typed) {
				fmt.Fprintln(a.stdout, line)
			}
		}
	}
	return root
}

func (a *app) configureCompletion(cmd *cli.Command) {
	cmd.Hidden, cmd.Usage = false, "print a completion script for bash, zsh, fish or pwsh"
	cmd.UsageText = "goscope completion <shell>"
	cmd.Description = `Load the script from your shell's startup file.

Examples:
  source <(goscope completion bash)
  source <(goscope completion zsh)
  goscope completion fish > ~/.config/fish/completions/goscope.fish`
	cmd.Action = func(_ context.Context, cmd *cli.Command) error {
		return usageErrorf(cmd, "name a shell: bash, zsh, fish or pwsh")
	}
	for _, c := range append(cmd.Commands, cmd) {
		c.OnUsageError = onUsageError
	}
	cmd.Command("bash").Action = func(context.Context, *cli.Command) error {
		_, err := io.WriteString(a.stdout, bashCompletion)
		return err
	}
	fish := cmd.Command("fish")
	script := fish.Action
	fish.Action = func(ctx context.Context, cmd *cli.Command) error {
		err := script(ctx, cmd)
		if err == nil {
			_, err = io.WriteString(a.stdout, fishFiles)
		}
		return err
	}
}

// suggestions returns lines of "word:description". With none, shells offer file names.
// The library's own would put two dashes before each flag, and so never match "-fa".
func suggestions(cmd *cli.Command, typed []string) (lines []string) {
	if len(typed) == 0 {
		if cmd == cmd.Root() {
			for _, sub := range cmd.VisibleCommands() {
				lines = append(lines, sub.Name+":"+sub.Usage)
			}
		}
		return lines
	}
	before, word := typed[:len(typed)-1], typed[len(typed)-1]
	prefix := strings.TrimLeft(word, "-")
	if prefix == word || belongsToProgram(cmd, before) {
		return nil
	}
	for _, flag := range cmd.VisibleFlags() {
		name := flag.Names()[0]
		if name == prefix { // the cursor may be at its value
			values, _ := cmd.Metadata[name].([]string)
			return values
		}
		if described, ok := flag.(cli.DocGenerationFlag); ok && strings.HasPrefix(name, prefix) {
			lines = append(lines, word+name[len(prefix):]+":"+strings.ReplaceAll(described.GetUsage(), "`", ""))
		}
	}
	return lines
}

// flagValues is a command's Metadata: by the name of a flag, the []string that completion offers for its value.
type flagValues = map[string]any

func asStrings[T ~string](values []T) (texts []string) {
	for _, value := range values {
		texts = append(texts, string(value))
	}
	return texts
}

// belongsToProgram reports whether goscope's own flags have ended.
func belongsToProgram(cmd *cli.Command, before []string) bool {
	if !cmd.SkipFlagParsing {
		return cmd.StopOnNthArg != nil && cmd.NArg() > *cmd.StopOnNthArg
	}
	var withValue []string
	for _, flag := range cmd.Flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok && described.TakesValue() {
			withValue = append(withValue, flag.Names()...)
		}
	}
	_, rest, _ := goflags.Leading(before, withValue...)
	return len(rest) > 0
}
