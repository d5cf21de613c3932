//go:build unix

package compiler

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/goscope/goscope/internal/stack"
)

// escapesIn compiles a small package in a folder with the name that Jenkins gives to a second workspace.
func escapesIn(t *testing.T, goMod, imports string) ([]string, error) {
	dir := filepath.Join(t.TempDir(), "job@2")
	write(t, dir, "go.mod", "module example.com/app\ngo 1.24\n"+goMod)
	file := write(t, dir, "a.go", "package app\n"+imports+"\nfunc f() *int { return new(int) }\n")
	c := patient()
	notes := c.Escapes(t.Context(), stack.Frame{Func: "example.com/app.f", File: file, Line: 3})
	return notes, c.Failure
}

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("go asked for %s", r.URL)
		http.NotFound(w, r)
	}))
	defer server.Close()
	tools := t.TempDir()
	git := write(t, tools, "git", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexit 1\n")
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	t.Setenv("GOENV", write(t, tools, "env", "GOCACHEPROG="+git+" cache\nGOFLAGS=-mod=mod\n"))
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPRIVATE", "private.invalid")
	for _, name := range []string{"GOPROXY", "HTTP_PROXY", "HTTPS_PROXY"} {
		t.Setenv(name, server.URL)
	}
	for _, module := range []string{"private.invalid/lib.git", "public.invalid/lib"} {
		if _, err := escapesIn(t, "require "+module+" v1.0.0\n", `import _ "`+module+`"`); err == nil {
			t.Errorf("no failure, though %s is missing", module)
		}
	}
	if notes, err := escapesIn(t, "", ""); len(notes) != 1 {
		t.Errorf("a package that needs nothing has the notes %q: %v", notes, err)
	}
	if log, err := os.ReadFile(git + ".log"); err == nil {
		t.Errorf("go ran: %s", log)
	}
}
