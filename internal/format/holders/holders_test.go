package holders

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/format/profile"
)

// path has so many variables, which hold so many objects of 100 bytes.
func path(name string, count, objects int64, children ...*Node) *Node {
	return &Node{Name: name, Count: count, Objects: objects, Bytes: 100 * objects, Children: children}
}

func TestHoldersAreTheCollections(t *testing.T) {
	local := path("backlog", 1, 50)
	local.Local = true
	for want, root := range map[string]*Node{
		"app.users 200, app.logs 30, app 1": path("app", 1, 1,
			path("users", 1, 100, path("name", 100, 100)), path("logs", 1, 30)),
		"shards.items 9000, shards 16": path("shards", 1, 16, path("items", 16, 9000)),
		"sessions 6000":                path("sessions", 1, 1000, path("events", 1000, 5000)),
		"tenants 2004":                 path("tenants", 1, 4, path("orders", 4, 1000), path("users", 4, 1000)),
		"work.backlog 50, work 9":      path("work", 1, 9, local),
	} {
		s := Snapshot{Roots: []*Node{root}}
		var got []string
		var sum int64
		for _, h := range s.Holders() {
			got, sum = append(got, fmt.Sprint(h.Path, " ", h.Objects)), sum+h.Bytes
		}
		p, err := s.Profile().Profile(profile.Retained, "")
		if err != nil {
			t.Fatal(err)
		}
		inProfile, _ := p.Total()
		if total, _ := s.Total(); strings.Join(got, ", ") != want || sum != total || inProfile != total {
			t.Errorf("got %q, want %q; of %d bytes, they have %d and the profile %d", got, want, total, sum, inProfile)
		}
	}
}

func TestParse(t *testing.T) {
	deep := strings.Repeat(`[{"children":`, Deepest+1) + "[]" + strings.Repeat("}]", Deepest+1)
	for _, roots := range []string{"[", "[null]", `[{"bytes": -1}]`, deep} {
		if _, err := Parse(strings.NewReader(`{"roots":` + roots + "}")); err == nil {
			t.Errorf("%s was accepted", roots)
		}
	}
	s, err := Parse(strings.NewReader("\ufeff" + `{"roots": [{"name": "a\u001b[2Jb", "later": 1}]}`))
	if err != nil || strings.Contains(s.Roots[0].Name, "\x1b") {
		t.Errorf("got %+v, %v", s, err)
	}
}
