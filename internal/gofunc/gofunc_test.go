package gofunc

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
		if short, users := Short(c.name), IsUsers(c.name, c.file); short != c.short || users != c.users {
			t.Errorf("%s: got %q and %v", c.name, short, users)
		}
	}
}
