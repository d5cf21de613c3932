//go:build linux

package main

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

var (
	helpedName = regexp.MustCompile(`(?m)^  (\w+)  `)
	// An example must not reach a host, a process or a folder that the test does not own.
	foreign = regexp.MustCompile(`localhost|\.example|-pid [\d"]|[ >][/~]`)
)

// TestExamplesRun runs each goscope command in the manual and the help, in a project that has what they name.
func TestExamplesRun(t *testing.T) {
	testenv.Full(t, "perf, and slow")
	project, standIns := manualProject(t)
	pages := manualExamples(t)
	_, commands, _ := strings.Cut(project.run(t, "goscope", "-help"), "Commands:")
	for _, name := range helpedName.FindAllStringSubmatch(commands, -1) {
		_, examples, found := strings.Cut(project.run(t, "goscope", name[1], "-help"), "Examples:\n")
		if !found {
			t.Errorf("the help of %s has no example", name[1])
		}
		examples, _, _ = strings.Cut(examples, "\n\n")
		pages[name[1]] = commandsIn(examples)
	}
	if pages["report"] == nil || pages["docs/start/getting-started.md"] == nil {
		t.Fatal("the examples were not found")
	}
	ran := map[string]bool{}
	for name, examples := range pages {
		t.Run(filepath.Base(name), func(t *testing.T) {
			here := place{t.TempDir(), project.env}
			project.run(t, "cp", "-a", ".", here.dir)
			for _, e := range examples {
				// Measuring takes seconds and leaves nothing for later lines, so once is enough.
				if ran[e.line] && strings.HasPrefix(e.line, "goscope overhead") {
					continue
				}
				ran[e.line] = true
				t.Run(e.line, func(t *testing.T) {
					e.line = shortened(standIns.Replace(e.line))
					runExample(t, here, e)
				})
			}
		})
	}
}

// shortened makes a command that would take minutes take a second.
func shortened(line string) string {
	line = strings.ReplaceAll(line, "-duration 30s", "-duration 1s")
	line = regexp.MustCompile(` -(budget|runs|period) \w+| -duration (10s|1m)`).ReplaceAllString(line, "")
	command, rest, _ := strings.Cut(strings.TrimPrefix(line, "goscope "), " ")
	switch {
	case command == "attach" && !strings.Contains(rest, "-duration"),
		command == "probe" && !strings.Contains(rest, "-print"):
		rest = "-duration 1s " + rest
	case command == "top":
		rest = "-duration 6s " + rest
	case command == "bench":
		rest = "-budget 1ms " + rest
	case command == "overhead" && strings.Contains(rest, "-sweep"):
		rest = strings.Replace(rest, "-sweep all", "-sweep duration", 1) + " -runs 1 -steps 30ms,60ms"
	case command == "overhead" && !strings.Contains(rest, "-results") && !strings.Contains(rest, "-config"):
		rest += " -runs 1 -shard 1/99 -duration 30ms"
	}
	return "goscope " + command + " " + rest
}

func runExample(t *testing.T, here place, e example) {
	line := e.line
	if foreign.MatchString(strings.ReplaceAll(line, "> ", ">")) {
		t.Fatalf("%s needs a stand-in", line)
	}
	if output := regexp.MustCompile(` -o (before|after|shard1.jsonl)\b`).FindStringSubmatch(line); output != nil {
		check(t, os.RemoveAll(filepath.Join(here.dir, output[1]))) // other examples only read it
	}
	if strings.Contains(line, "perf") && !strings.Contains(line, "perfetto") || strings.Contains(line, "-event") {
		if _, err := os.Stat(filepath.Join(here.dir, "perf.data")); err != nil {
			testenv.Refused(t, "the kernel refuses perf")
		}
	}
	if strings.HasPrefix(line, "goscope view") || strings.Contains(line, " -view ") {
		checkViewer(t, here.command("sh", "-c", "exec "+line+" 2>&1"), "main.")
		return
	}
	cmd := here.command("sh", "-c", line)
	out, err := cmd.CombinedOutput()
	switch status := cmd.ProcessState.ExitCode(); {
	case status == 3 && e.status == 0 && strings.Contains(line, " -fail-"):
	case strings.Contains(line, " -runs 1 ") && strings.Contains(string(out), "too few runs\nRaise"): // as shortened
	case status == 1 && strings.Contains(line, " -budget 1ms ") && strings.Contains(string(out), "too few runs of"):
	case err != nil && strings.HasPrefix(line, "goscope probe") && os.Geteuid() != 0:
		testenv.Refused(t, string(out))
	case status != e.status:
		t.Errorf("%s: %v, want status %d\n%s", line, err, e.status, out)
	}
	if !e.resembles(string(out)) {
		t.Errorf("the manual shows\n%s\nbut %s prints\n%s", e.shown, line, out)
	}
}

// manualProject returns a module with recordings, and replacements for the hosts and ids in examples.
func manualProject(t *testing.T) (place, *strings.Replacer) {
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	t.Cleanup(collector.Close)
	p, browser := place{dir: t.TempDir()}, place{dir: t.TempDir()}
	browser.write(t, "xdg-open", "#!/bin/sh\n")
	browser.run(t, "chmod", "+x", "xdg-open")
	p = p.with("OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "PATH="+browser.dir+":"+os.Getenv("PATH"))
	for _, signal := range []string{"TRACES", "METRICS", "PROFILES"} {
		p = p.with("OTEL_EXPORTER_OTLP_" + signal + "_ENDPOINT=")
	}
	check(t, os.CopyFS(p.dir, os.DirFS("testdata/manual")))
	check(t, os.CopyFS(filepath.Join(p.dir, "examples"), os.DirFS(testenv.Root("examples"))))
	p.with(plainGit...).commit(t)
	p.run(t, "go", "build", "-o", ".", "./cmd/...")
	p.run(t, "goscope", "build", "-o", "server", "./cmd/server")

	const record = " -duration 3500ms -calls main ./cmd/server"
	testenv.Tool(t, "perf")
	// The kernel may refuse perf.
	p.run(t, "sh", "-c", "goscope run -perf-events cpu-clock,page-faults"+record+" || goscope run"+record)
	p.write(t, "token.txt", "Authorization: Bearer example\n")
	p.write(t, "jobs.yaml", "jobs:\n  - workload: [chan]\n    duration: [30ms]\n    profile: [{cpu: true}]\n")
	saved := testenv.Root("internal", "lab", "store", "testdata", "format1.jsonl")
	p.with("SAVED="+saved).run(t, "sh", "-ec", `
		mkdir recordings
		for name in before after old new api db rec frontend stock recordings/one; do cp -r .goscope/*/ $name; done
		cp rec/trace.out rec/cpu.pprof . && cp cpu.pprof old.pprof && cp cpu.pprof new.pprof && gzip -k trace.out
		cp rec/perf.data . || true
		cp "$SAVED" shard1.jsonl && cp "$SAVED" shard2.jsonl
		goscope overhead -results "$SAVED" -csv results.csv`)

	server := p.command("./server")
	stdout, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	address = strings.TrimSpace(address)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	routes := http.NewServeMux()
	routes.Handle("/", proxy)
	routes.Handle("/admin/", http.StripPrefix("/admin", proxy))
	secure := httptest.NewTLSServer(routes)
	t.Cleanup(secure.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	p.write(t, "ca.pem", string(certificate))
	stacks, err := secure.Client().Get(secure.URL + "/debug/pprof/goroutine?debug=2")
	check(t, err)
	defer stacks.Body.Close()
	dump, err := io.ReadAll(stacks.Body)
	check(t, err)
	p.write(t, "panic.log", string(dump))

	pid := fmt.Sprint("-pid=", server.Process.Pid)
	return p.with("SSL_CERT_FILE=ca.pem"), strings.NewReplacer(
		"localhost:6060", address,
		"shop.example:8443", secure.Listener.Addr().String(),
		"https://shop.example", secure.URL,
		"http://localhost:4318", collector.URL,
		"localhost:8080", "127.0.0.1:0",
		"-port 8080", "-port 0",
		"-pid 4242", pid,
		"-pid 4312", pid,
		`-pid "$(pidof server)"`, pid,
		"-trace-id ID", "-trace-id 4bf92f3577b34da6a3ce929d0e0e4736",
		"/tmp/shop", "recordings",
		"/tmp/sizes", "recordings",
		"/tmp/tables", "tables",
		"~/.config/fish/completions/", "")
}
