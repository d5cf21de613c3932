//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/goscope/goscope/internal/testenv"
)

const benchmark = `package shop

import (
	"testing"
	"time"
)

var sink []byte

func BenchmarkCheckout(b *testing.B) {
	for b.Loop() {
		sink = make([]byte, 1<<20)
		time.Sleep(2 * time.Millisecond)
		%s
	}
}
`

type job struct {
	Env   map[string]any
	Steps []struct{ Name, Run string }
}

func documentedJob(t *testing.T) job {
	_, text, _ := strings.Cut(string(testenv.ReadFile(t, testenv.Root("docs", "jobs", "gate.md"))), "```yaml")
	text, _, _ = strings.Cut(text, "```")
	var workflow struct{ Jobs struct{ Gates job } }
	check(t, yaml.Unmarshal([]byte(text), &workflow))
	return workflow.Jobs.Gates
}

// followRecipe runs the steps of docs/jobs/gate.md as GitHub's runner does, on a good change and a bad one.
func followRecipe(t *testing.T, source []string) {
	job, bin := documentedJob(t), t.TempDir()
	repository := place{t.TempDir(), source}.with("GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
	commit := func(statement string) {
		repository.write(t, "shop/shop_test.go", fmt.Sprintf(benchmark, statement))
		repository.run(t, "git", "add", "--all")
		repository.run(t, "git", "commit", "-m", "Change")
	}
	repository.run(t, "git", "init")
	repository.write(t, "go.mod", "module example.com/store\n\ngo 1.26\n")
	commit("")
	// No load on the machine reaches these limits of time.
	maps.Copy(job.Env, map[string]any{
		"MAX_SLOWDOWN": "100000%", "MAX_OVERHEAD": "100000%", "BUDGET": "8s",
	})
	for name, value := range job.Env {
		repository = repository.with(fmt.Sprint(name, "=", value))
	}

	for _, change := range []struct {
		statement string
		statuses  map[string]int
	}{
		{
			"// harmless",
			map[string]int{"Install": 0, "Record": 0, "Findings": 0, "Time": 0, "Growth": 0, "Overhead": 0},
		},
		{
			"sink = make([]byte, 1<<20); go func() { <-make(chan bool) }()",
			map[string]int{"Record": 0, "Findings": 3, "Growth": 3},
		},
	} {
		commit(change.statement)
		temp := t.TempDir()
		summary := filepath.Join(temp, "summary.md")
		runner := repository.with("RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summary)
		for _, step := range job.Steps {
			want, wanted := change.statuses[step.Name]
			if !wanted {
				continue
			}
			delete(change.statuses, step.Name)
			cmd := runner.command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
			if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
				t.Fatalf("%s, after adding %q: %v, want status %d\n%s", step.Name, change.statement, err, want, out)
			}
		}
		if len(change.statuses) > 0 {
			t.Errorf("the recipe lacks the steps %v", change.statuses)
		}
		if text := string(testenv.ReadFile(t, summary)); !strings.Contains(text, "BenchmarkCheckout") {
			t.Errorf("the summary is:\n%s", text)
		}
	}
}
