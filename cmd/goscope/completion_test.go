//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

// An interactive bash edits its lines even when they come from a pipe. Tab is
// readline's own, and Ctrl-T prints the line and drops it.
const bashSetup = `eval "$(goscope completion bash)"
bind -x '"\C-t": echo "[$READLINE_LINE]"; READLINE_LINE='
`

func TestTabInBash(t *testing.T) {
	const left = "\x02"
	cases := []struct{ keys, want string }{
		{"goscope rep\t", "goscope report "},
		{"goscope pro\tb\t", "goscope probe "},
		{"goscope comp\tz\t", "goscope completion zsh "},
		{"goscope -ver\t", "goscope -version "},
		{"goscope report -fa\tgorou\t", "goscope report -fail-on goroutine-leak "},
		{"goscope report --js\t", "goscope report --json "},
		{"goscope report -json sl\t", `goscope report -json slow\ one.trace `},
		{`goscope report slow\ o` + "\t", `goscope report slow\ one.trace `},
		{"goscope report 'slow o\t-js\t", "goscope report 'slow one.trace' -json "},
		{"goscope report -js x" + left + left + "\t", "goscope report -json x"},
		{"goscope export -format perf\t-o sl\t", `goscope export -format perfetto -o slow\ one.trace `},
		{"goscope profile -type wa\t", "goscope profile -type wall "},
		{"goscope profile -type=wa\t", "goscope profile -type=wall "},
		{"goscope report -show gc,find\t", "goscope report -show gc,findings "},
		{"goscope run -o out -race -dur\t", "goscope run -o out -race -duration "},
		{"goscope probe main.f -pi\t", "goscope probe main.f -pid "},
		{"true; goscope rep\t", "true; goscope report "},
		{"GOFLAGS=-race goscope run -dur\t", "GOFLAGS=-race goscope run -duration "},
		// These flags are the program's.
		{"goscope run . -dur\t", "goscope run . -dur"},
		{"goscope probe main.f ./server -pi\t", "goscope probe main.f ./server -pi"},
		// Nothing on the line runs.
		{"goscope run $(touch ran) > out -x\t", "goscope run $(touch ran) > out -x"},
		{"goscope overhead -o out -- x\t", "goscope overhead -o out -- x"},
	}
	home := place{t.TempDir(), []string{"TERM=dumb", "INPUTRC=" + os.DevNull, "HISTFILE=" + os.DevNull}}
	if strings.HasPrefix(home.run(t, "bash", "-c", "echo $BASH_VERSION"), "3.") {
		testenv.Missing(t, "bash 3 cannot show the line being edited")
	}
	home.write(t, "slow one.trace", "")
	keys := bashSetup
	for _, c := range cases {
		keys += c.keys + "\x14"
	}
	bash := home.command("bash", "--norc", "-i")
	bash.Stdin = strings.NewReader(keys)
	bash.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the developer's terminal
	out, err := bash.Output()
	check(t, err)
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(lines) != len(cases) {
		t.Fatalf("got %d lines for %d cases:\n%s", len(lines), len(cases), out)
	}
	for i, c := range cases {
		if lines[i] != "["+c.want+"]" {
			t.Errorf("%q gives %s, want [%s]", c.keys, lines[i], c.want)
		}
	}
	if files, _ := os.ReadDir(home.dir); len(files) != 1 {
		t.Errorf("completing ran something, and left %v", files)
	}
}
