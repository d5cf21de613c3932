package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/bench/internal/trial"
)

const (
	runMode   = "run"
	pidMode   = "pid"
	urlMode   = "url"
	topMode   = "top"
	plainMode = "plain"

	window = 8 * time.Second
	// margin is the load before and after a window, so that all of the window is steady.
	margin = time.Second
)

// scene is one server with one problem, recorded in one mode.
type scene struct {
	server
	trial.Expectation
	mode, folder string
	// A server takes its clients at address and has net/http/pprof at admin. upstream is a URL that it may call.
	address, admin, peer, upstream string
}

// String is also the scene's folder.
func (s *scene) String() string { return s.name + "-" + s.Problem + "-" + s.mode }

func (s *scene) path(name string) string { return filepath.Join(s.folder, name) }

type recorder struct {
	goscope, folder string
	reuse           bool
}

func (r recorder) score(ctx context.Context, s *scene, tally *trial.Tally) error {
	s.folder = filepath.Join(r.folder, s.String())
	seen, err := r.record(ctx, s)
	if err != nil {
		return err
	}
	for _, e := range seen {
		fmt.Printf("%-40s client: %s, %d calls, p50 %v, p99 %v\n",
			s, e.Route, e.Count, e.P50.Round(time.Microsecond), e.P99.Round(time.Microsecond))
	}
	if s.mode == topMode || s.mode == plainMode {
		return nil
	}
	text, err := trial.Start(ctx, s.name, s.path("report.txt"), r.goscope, "report", s.path("recording"))
	if err != nil {
		return err
	}
	if err := text.Wait(); err != nil {
		return err
	}
	got, err := trial.ReadReport(ctx, r.goscope, s.path("recording"))
	if err == nil {
		tally.Add(s.String(), s.mode, trial.Judge(s.Expectation, seen, got, s.mode == runMode), got)
	}
	return err
}

// record returns what the client saw. That is written last, so a broken-off scene is never reused.
func (r recorder) record(ctx context.Context, s *scene) (seen []trial.Measured, err error) {
	file := s.path("truth.json")
	if r.reuse && trial.ReadJSON(file, &seen) == nil {
		return seen, nil
	}
	if err := errors.Join(os.RemoveAll(s.folder), os.MkdirAll(s.folder, 0o755)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(s.path("data"))
	if seen, err = r.serve(ctx, s); err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(seen, "", "  ")
	if err != nil {
		return nil, err
	}
	return seen, os.WriteFile(file, data, 0o644)
}

// serve starts a server, loads it, and stops it.
func (r recorder) serve(ctx context.Context, s *scene) (seen []trial.Measured, err error) {
	upstream, err := trial.StartBackend(upstreamDelays, s.path("upstream.pem"))
	if err != nil {
		return nil, err
	}
	defer upstream.Close()
	s.upstream = upstream.URL
	if err := trial.FreeAddresses(&s.address, &s.admin, &s.peer); err != nil {
		return nil, err
	}
	command, err := r.command(ctx, s)
	if err != nil {
		return nil, err
	}
	server, err := trial.Start(ctx, s.name, s.path("server.log"), command...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Stop() }() // etcd ends by the signal
	if err := server.Await(trial.ListensOn(s.address)); err != nil {
		return nil, err
	}
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	calls, err := s.client(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.mode == runMode || s.mode == plainMode {
		return trial.Load(ctx, calls, window)
	}
	watched := make(chan error, 1)
	time.AfterFunc(margin, func() { watched <- r.watch(ctx, s, server.Pid) })
	seen, err = trial.Load(ctx, calls, window+2*margin)
	return seen, errors.Join(err, <-watched)
}

// command returns what starts a server, and builds it unless 'goscope run' does.
func (r recorder) command(ctx context.Context, s *scene) ([]string, error) {
	args, env := s.settings(s)
	env = append([]string{"env"}, env...)
	if s.mode == runMode {
		// With -exec, a memory limit is not also that of the compiler and of goscope.
		wrapper := "'" + strings.Join(env, "' '") + "'"
		return append([]string{r.goscope, "run", "-o", s.path("recording"), "-exec", wrapper, s.command}, args...), nil
	}
	builder := "go"
	if s.mode == pidMode || s.mode == topMode {
		builder = r.goscope
	}
	binary := filepath.Join(r.folder, "built-by-"+filepath.Base(builder), s.name)
	build := exec.CommandContext(ctx, builder, "build", "-o", binary, s.command)
	build.Dir = s.name
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", build, err, output)
	}
	return slices.Concat(env, []string{binary}, args), nil
}

// watch records or watches a running server for one window.
func (r recorder) watch(ctx context.Context, s *scene, pid int) error {
	command := []string{r.goscope, "attach", "-o", s.path("recording")}
	if s.mode == topMode {
		command = []string{r.goscope, "top"}
	}
	target := "-pid=" + strconv.Itoa(pid)
	if s.mode == urlMode {
		target = s.admin
	}
	command = append(command, "-duration", window.String(), target)
	watcher, err := trial.Start(ctx, "", s.path("goscope.log"), command...)
	if err != nil {
		return err
	}
	return watcher.Wait()
}
