package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	problems  []expectation
}

type endpoint struct {
	// Route is a method and a pattern, or a gRPC method.
	Route, Handler string
	PerSecond      int `json:"per_second"`
	// Requests are numbered from 1 to IDs in turn. The number replaces {n} in Path and Body, and is a gRPC message.
	IDs        int
	Path, Body string
}

// kindOf returns the kind of a route's tasks.
func kindOf(route string) string {
	if strings.HasPrefix(route, "/") {
		return "grpc"
	}
	return "http"
}

type expectation struct {
	Problem           string
	Findings, Culprit []string
	// Handler is the one that suffers, unless several do.
	Handler string
	// Gross marks a problem that stands out on a busy machine too.
	Gross bool
}

type testCase struct {
	service *service
	expectation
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
			if !selects(only.services, s.name) || !selects(only.problems, e.Problem) {
				continue
			}
			for _, mode := range only.modes {
				for n := range only.runs {
					cases = append(cases, testCase{s, e, mode, n + 1})
				}
			}
		}
	}
	err = errors.Join(checkNames("service", only.services, serviceNames),
		checkNames("problem", only.problems, problemNames),
		checkNames("mode", only.modes, []string{runMode, attachMode, plainMode}))
	if err == nil && len(cases) == 0 {
		err = errors.New("no case is selected")
	}
	return cases, err
}

func selects(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, name)
}

func checkNames(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q", what, name)
		}
	}
	return nil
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
		if err := errors.Join(readJSON(file, &s.problems), readJSON(load, s)); err != nil {
			return nil, err
		}
		services = append(services, s)
	}
	return services, nil
}

func readJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
