package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/goscope/goscope/bench/internal/trial"
)

const (
	runMode    = "run"
	attachMode = "attach"
	plainMode  = "plain"
)

// service is a folder with a module, its load.json and its expected.json.
type service struct {
	name, folder string
	// Backend has the milliseconds that the backend takes for each path.
	Backend   map[string]int `json:"backend_ms"`
	Endpoints []endpoint
	problems  []trial.Expectation
}

type endpoint struct {
	// Route is a method and a pattern, or a gRPC method.
	Route, Handler string
	PerSecond      int `json:"per_second"`
	// Requests are numbered from 1 to IDs in turn. The number replaces {n} in Path and Body, and is a gRPC message.
	IDs        int
	Path, Body string
}

type testCase struct {
	service *service
	trial.Expectation
	mode   string
	number int
}

// String is also the case's folder.
func (c testCase) String() string {
	return fmt.Sprintf("%s/%s/%s-%d", c.service.name, c.Problem, c.mode, c.number)
}

// selection takes all services, or all problems, where it names none.
type selection struct {
	services, problems, modes []string
	runs                      int
}

func listCases(source string, only selection) (cases []testCase, err error) {
	services, err := readServices(source)
	if err != nil {
		return nil, err
	}
	var serviceNames, problemNames []string
	for _, s := range services {
		serviceNames = append(serviceNames, s.name)
		for _, e := range s.problems {
			problemNames = append(problemNames, e.Problem)
			if !trial.Selects(only.services, s.name) || !trial.Selects(only.problems, e.Problem) {
				continue
			}
			for _, mode := range only.modes {
				for n := range only.runs {
					cases = append(cases, testCase{s, e, mode, n + 1})
				}
			}
		}
	}
	err = errors.Join(trial.CheckNames("service", only.services, serviceNames),
		trial.CheckNames("problem", only.problems, problemNames),
		trial.CheckNames("mode", only.modes, []string{runMode, attachMode, plainMode}))
	if err == nil && len(cases) == 0 {
		err = errors.New("no case is selected")
	}
	return cases, err
}

func readServices(source string) (services []*service, err error) {
	files, _ := filepath.Glob(filepath.Join(source, "*", "expected.json"))
	if len(files) == 0 {
		return nil, fmt.Errorf("there are no services in %s", source)
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		s := &service{name: filepath.Base(folder), folder: folder}
		load := filepath.Join(folder, "load.json")
		if err := errors.Join(trial.ReadJSON(file, &s.problems), trial.ReadJSON(load, s)); err != nil {
			return nil, err
		}
		services = append(services, s)
	}
	return services, nil
}
