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
	"time"

	"github.com/goscope/goscope/bench/internal/trial"
	"github.com/goscope/goscope/internal/lab"
)

// recorder makes the recordings of one folder. Its cases share a PostgreSQL, in which each service resets its tables.
type recorder struct {
	goscope, folder string
	dsn             string
	stopPostgres    func() error
}

type addresses struct{ http, grpc, admin, redis string }

func newRecorder(goscope, folder string) (r *recorder, err error) {
	r = &recorder{stopPostgres: func() error { return nil }}
	if goscope, err = exec.LookPath(goscope); err != nil {
		return nil, err
	}
	if r.goscope, err = filepath.Abs(goscope); err != nil {
		return nil, err
	}
	r.folder, err = filepath.Abs(folder)
	return r, err
}

func (r *recorder) close() error { return r.stopPostgres() }

func (r *recorder) path(c testCase, name string) string {
	return filepath.Join(r.folder, c.String(), name)
}

func (r *recorder) recording(c testCase) string { return r.path(c, "recording") }

// record runs a case, unless its truth is there. That is written last, so a broken-off case is run again.
func (r *recorder) record(ctx context.Context, c testCase) (seen truth, err error) {
	file := r.path(c, "truth.json")
	if err := trial.ReadJSON(file, &seen); !errors.Is(err, os.ErrNotExist) {
		return seen, err
	}
	if err := errors.Join(os.RemoveAll(r.path(c, "")), os.MkdirAll(r.path(c, ""), 0o755)); err != nil {
		return seen, err
	}
	if err := r.needPostgres(ctx); err != nil {
		return seen, err
	}
	if seen, err = r.serve(ctx, c); err != nil {
		return seen, err
	}
	data, err := json.MarshalIndent(seen, "", "  ")
	if err != nil {
		return seen, err
	}
	return seen, os.WriteFile(file, data, 0o644)
}

func (r *recorder) needPostgres(ctx context.Context) error {
	if r.dsn != "" {
		return nil
	}
	var address string
	if err := trial.FreeAddresses(&address); err != nil {
		return err
	}
	dsn, stop, err := lab.ServePostgres(ctx, trial.PortOf(address))
	if err == nil {
		r.dsn, r.stopPostgres = dsn, stop
	}
	return err
}

// serve starts a service with all that it needs, loads it, and stops it.
func (r *recorder) serve(ctx context.Context, c testCase) (seen truth, err error) {
	command, err := r.command(ctx, c)
	if err != nil {
		return seen, err
	}
	certificate := r.path(c, "backend.pem")
	backend, err := trial.StartBackend(c.service.Backend, certificate)
	if err != nil {
		return seen, err
	}
	defer backend.Close()
	var at addresses
	if err := trial.FreeAddresses(&at.http, &at.grpc, &at.admin, &at.redis); err != nil {
		return seen, err
	}
	redis, err := startRedis(ctx, r.path(c, ""), at.redis)
	if err != nil {
		return seen, err
	}
	defer func() { err = errors.Join(err, redis.Stop()) }()

	command = append(command, "-problem", c.Problem, "-db", r.dsn, "-redis", at.redis,
		"-backend", backend.URL, "-backend-ca", certificate, "-http", at.http, "-admin", at.admin)
	isGRPC := func(e endpoint) bool { return trial.KindOf(e.Route) == "grpc" }
	if slices.ContainsFunc(c.service.Endpoints, isGRPC) {
		command = append(command, "-grpc", at.grpc)
	}
	server, err := trial.Start(ctx, c.service.folder, r.path(c, "service.log"), command...)
	if err != nil {
		return seen, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	if err := server.Await(trial.ListensOn(at.admin)); err != nil { // the last port that a service opens
		return seen, err
	}
	if c.mode == attachMode {
		return r.loadAttached(ctx, c, at)
	}
	seen, err = sendLoad(ctx, c.service.Endpoints, at)
	if err == nil && c.mode == plainMode {
		seen.Goroutines, seen.Memory, err = readSize(ctx, at.admin)
	}
	return seen, err
}

// command returns what starts a service, and builds it unless goscope does.
func (r *recorder) command(ctx context.Context, c testCase) ([]string, error) {
	if c.mode == runMode {
		return []string{r.goscope, "run", "-o", r.recording(c), "."}, nil
	}
	binary := filepath.Join(r.folder, c.service.name, "service")
	build := exec.CommandContext(ctx, "go", "build", "-C", c.service.folder, "-o", binary, ".")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", build, err, output)
	}
	return []string{binary}, nil
}

func (r *recorder) loadAttached(ctx context.Context, c testCase, at addresses) (seen truth, err error) {
	duration := loadTime + time.Second // for the requests that have queued up
	attach, err := trial.Start(ctx, "", r.path(c, "attach.log"),
		r.goscope, "attach", "-duration", duration.String(), "-o", r.recording(c), at.admin)
	if err != nil {
		return seen, err
	}
	defer func() { _ = attach.Stop() }()
	if err := attach.Await(func() bool { return isTraced(ctx, at.admin) }); err != nil {
		return seen, err
	}
	if seen, err = sendLoad(ctx, c.service.Endpoints, at); err != nil {
		return seen, err
	}
	return seen, attach.Wait()
}
