package stack

import "testing"

func TestNamesAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ name, tidy, short string }{
		{"main.main", "main.main", "main.main"},
		{"net/http.(*conn).serve.func1", "net/http.(*conn).serve.func1", "http.(*conn).serve.func1"},
		{"math/rand/v2.IntN", "math/rand.IntN", "rand.IntN"},
		{"github.com/jackc/pgx/v5.(*Conn).Query", "github.com/jackc/pgx.(*Conn).Query", "pgx.(*Conn).Query"},
		{"a.com/b/v10.New", "a.com/b.New", "b.New"},
		{"a.com/b/v5/pool.New", "a.com/b/v5/pool.New", "pool.New"},
		{"gopkg.in/yaml%2ev3.Marshal", "gopkg.in/yaml.Marshal", "yaml.Marshal"},
		{"gopkg.in/ini%2ev1.Load", "gopkg.in/ini.Load", "ini.Load"},
		{"k8s.io/api/core/v1.(*Pod).Size", "k8s.io/api/core/v1.(*Pod).Size", "v1.(*Pod).Size"},
		{"github.com/nats-io/nats%2ego.Connect", "github.com/nats-io/nats.go.Connect", "nats.Connect"},
		{"github.com/redis/go-redis/v9.NewClient", "github.com/redis/go-redis.NewClient", "redis.NewClient"},
		{"github.com/segmentio/kafka-go.Dial", "github.com/segmentio/kafka-go.Dial", "kafka.Dial"},
		{"a.com/mongo.Dial", "a.com/mongo.Dial", "mongo.Dial"},
		{"a.com/b/v2.Map[c.com/d/v3.T]", "a.com/b.Map[c.com/d/v3.T]", "b.Map[c.com/d/v3.T]"},
		{"gcWriteBarrier", "gcWriteBarrier", "gcWriteBarrier"},
		{"", "", ""},
	} {
		if tidy, short := Tidy(c.name), Short(c.name); tidy != c.tidy || short != c.short {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, tidy, short, c.tidy, c.short)
		}
	}
}

func TestEnclosing(t *testing.T) {
	for name, want := range map[string]string{
		"main.run":                    "main.run",
		"main.run2":                   "main.run2",
		"main.funcs":                  "main.funcs",
		"main.run.func1":              "main.run",
		"main.run.func12.3":           "main.run",
		"main.run.gowrap1":            "main.run",
		"main.run.func1.deferwrap2":   "main.run",
		"main.run-range1.func2":       "main.run",
		"main.run.func1-range1":       "main.run",
		"main.(*pool).work-fm":        "main.(*pool).work",
		"a.com/b/v2.Map[...].func1":   "a.com/b/v2.Map[...]",
		"a.com/b.(*T[...]).Run.func1": "a.com/b.(*T[...]).Run",
	} {
		if got := Enclosing(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
