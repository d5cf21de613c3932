// Servers scores goscope's reports on NATS, etcd and Caddy under load, each healthy and with one problem at a time.
// README.md says how.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/goscope/goscope/bench/internal/trial"
)

var servers = []server{
	{"nats", "github.com/nats-io/nats-server/v2", natsSettings, natsClient},
	{"etcd", "go.etcd.io/etcd/server/v3", etcdSettings, etcdClient},
	{"caddy", "github.com/caddyserver/caddy/v2/cmd/caddy", caddySettings, caddyClient},
}

// server is a folder with an expected.json, and a module that pins the server's version.
type server struct {
	name, command string
	// settings returns the arguments and the environment that give the server its problem.
	settings func(s *scene) (args, env []string)
	// client connects to the server, for as long as the context lasts.
	client func(ctx context.Context, s *scene) ([]trial.Call, error)
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	goscope := flag.String("goscope", "../../bin/goscope", "the `binary` to score")
	dir := flag.String("dir", "../../bin/servers", "keep recordings in this `folder`")
	names := flag.String("server", "", "only these `servers` (default: all)")
	problems := flag.String("problem", "", "only these `problems` (default: all)")
	modes := flag.String("mode", "run,pid,url", "these `modes`; top and plain are not scored")
	reuse := flag.Bool("reuse", false, "score the recordings that are in -dir, without recording them again")
	verbose := flag.Bool("v", false, "say what is wrong under each case")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	}

	scenes, err := listScenes(trial.List(*names), trial.List(*problems), trial.List(*modes))
	if err != nil {
		return err
	}
	r := recorder{reuse: *reuse}
	if r.goscope, err = exec.LookPath(*goscope); err != nil {
		return err
	}
	if r.goscope, err = filepath.Abs(r.goscope); err != nil {
		return err
	}
	if r.folder, err = filepath.Abs(*dir); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	tally := trial.Tally{Verbose: *verbose}
	for _, s := range scenes {
		if err := r.score(ctx, s, &tally); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			tally.Fail(s.String(), err)
		}
	}
	return tally.Close()
}

func listScenes(names, problems, modes []string) (scenes []*scene, err error) {
	var knownNames, knownProblems []string
	for _, server := range servers {
		knownNames = append(knownNames, server.name)
		var labels []trial.Expectation
		if err := trial.ReadJSON(filepath.Join(server.name, "expected.json"), &labels); err != nil {
			return nil, err
		}
		for _, label := range labels {
			knownProblems = append(knownProblems, label.Problem)
			if trial.Selects(names, server.name) && trial.Selects(problems, label.Problem) {
				for _, mode := range modes {
					scenes = append(scenes, &scene{server: server, Expectation: label, mode: mode})
				}
			}
		}
	}
	err = errors.Join(trial.CheckNames("server", names, knownNames),
		trial.CheckNames("problem", problems, knownProblems),
		trial.CheckNames("mode", modes, []string{runMode, pidMode, urlMode, topMode, plainMode}))
	if err == nil && len(scenes) == 0 {
		err = errors.New("no case is selected")
	}
	return scenes, err
}
