package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/goscope/goscope/bench/internal/trial"
	"github.com/goscope/goscope/internal/testenv"
)

func TestLabelsNameEndpoints(t *testing.T) {
	cases, err := listCases(".", selection{modes: []string{runMode}, runs: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		served := slices.ContainsFunc(c.service.Endpoints, func(e endpoint) bool { return e.Handler == c.Handler })
		if c.Handler != "" && !served {
			t.Errorf("%v: no endpoint has the handler %s", c, c.Handler)
		}
	}
}

// TestServices holds what a busy machine cannot change. 'make services' scores the rest.
func TestServices(t *testing.T) {
	testenv.Full(t, "PostgreSQL and Redis")
	goscope := filepath.Join(t.TempDir(), "goscope")
	build := exec.Command("go", "build", "-pgo=off", "-o", goscope, testenv.Root("cmd", "goscope"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cases, err := listCases(".", selection{modes: []string{runMode, attachMode}, runs: 1})
	if err != nil {
		t.Fatal(err)
	}
	r, err := newRecorder(goscope, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.close(); err != nil {
			t.Error(err)
		}
	})
	for _, c := range cases {
		if c.Gross {
			t.Run(c.String(), func(t *testing.T) { checkCase(t, r, c) })
		}
	}
}

func checkCase(t *testing.T, r *recorder, c testCase) {
	seen, err := r.record(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	got, err := trial.ReadReport(t.Context(), r.goscope, r.recording(c))
	if err != nil {
		t.Fatal(err)
	}
	for _, miss := range trial.Judge(c.Expectation, seen.Endpoints, got, c.mode == runMode).GrossMisses() {
		t.Error(miss)
	}
}
