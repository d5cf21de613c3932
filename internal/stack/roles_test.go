package stack

import "testing"

func TestWhoseCode(t *testing.T) {
	for _, c := range []struct {
		name, file, short string
		users             bool
	}{
		{"main.(*store).add", "main.go", "main.(*store).add", true},
		{"shop/internal/cart.Total", "cart.go", "cart.Total", true},
		{"example.com/a.Map[example.com/b.T]", "a.go", "a.Map[example.com/b.T]", true},
		{"net/http.(*conn).serve", "server.go", "http.(*conn).serve", false},
		{"net/http.TestServe", "serve_test.go", "http.TestServe", true},
		{"golang.org/x/sync/errgroup.(*Group).Go.func1", "errgroup.go", "errgroup.(*Group).Go.func1", false},
		{"gcWriteBarrier", "asm.s", "gcWriteBarrier", false},
	} {
		if short, users := Short(c.name), InModule(c.name, c.file); short != c.short || users != c.users {
			t.Errorf("%s: got %q and %v", c.name, short, users)
		}
	}
}

func TestClosureOfAnInlinedLibraryFunctionIsTheLibrarys(t *testing.T) {
	for file, users := range map[string]bool{
		"log/log.go":                                            false,
		"/usr/local/go/src/log/log.go":                          false,
		"/usr/lib/go-1.26/src/log/log.go":                       false,
		"C:/Program Files/Go/src/log/log.go":                    false,
		"/opt/homebrew/Cellar/go/1.26.8/libexec/src/log/log.go": false,
		"/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.26.8.linux-amd64/src/log/log.go": false,
		"/src/internal/logger/log.go":        true,
		"/go/src/internal/logger/log.go":     true,
		"/home/gopher/src/log/log.go":        true,
		"/go/src/app/logger/log.go":          true,
		"/go/src/example.com/app/log/log.go": true,
		"example.com/app@v1.0.0/log/log.go":  true,
	} {
		if got := InModule("example.com/app/logger.(*Logger).Tracef.(*Logger).Printf.func1", file); got != users {
			t.Errorf("%s: %v, want %v", file, got, users)
		}
	}
}
