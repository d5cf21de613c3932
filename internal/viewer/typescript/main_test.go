package main

import (
	"image"
	"reflect"
	"testing"
	"time"
)

type Always struct {
	At time.Time `json:"at"`
}

type Sometimes struct {
	Counts map[uint64]time.Duration `json:"counts"`
}

type Point struct {
	Always
	*Sometimes
	Bytes    []byte   `json:"bytes"`
	Children []*Point `json:"children,omitempty"`
	Parent   *Point   `json:"parent"`
	Hidden   bool     `json:"-"`
}

func TestTypesFollowTheJSON(t *testing.T) {
	const want = header + `
export interface Answers {
  "points": Point[];
}

export interface Always {
  at: string;
}

export interface Point extends Always, Partial<Sometimes> {
  bytes: string;
  children?: Point[];
  parent: Point | null;
}

export interface Sometimes {
  counts: Record<string, number>;
}
`
	if got := generate(map[string]reflect.Type{"points": reflect.TypeFor[[]Point]()}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// TypeScript would merge two interfaces of one name without a word.
func TestNamesakesAreToldApart(t *testing.T) {
	ours, theirs := reflect.TypeFor[Point](), reflect.TypeFor[image.Point]()
	g := &generator{structs: []reflect.Type{ours, theirs}}
	if a, b := g.nameOf(ours), g.nameOf(theirs); a != "TypescriptPoint" || b != "ImagePoint" {
		t.Errorf("got %s and %s", a, b)
	}
}
