package main

import (
	"compress/gzip"
	htmltemplate "html/template"
	"io"
	"reflect"
	"regexp"
	"strings"
	"text/template"
	"time"
	_ "time/tzdata" // for a machine without zones

	fastgzip "github.com/klauspost/compress/gzip"
)

const page = `<a href="{{.}}" onclick="f({{.}})">{{if .}}{{.}}{{end}}</a>`

// Globals keep the compiler from dropping the work, or doing it on the stack.
var (
	half    = strings.Repeat("a", 4096)
	joined  string
	grown   []int
	pointer *[4]*int
)

// These are repeated until CPU samples have fallen into them.
var computations = map[string]func(){
	"compile a regexp": func() { regexp.MustCompile(`^(\w+)@(\w+)\.(com|org)$`) },
	"parse a template": func() { must(template.New("").Parse(page)) },
	"escape an HTML template": func() { // the first Execute does
		check(must(htmltemplate.New("").Parse(page)).Execute(io.Discard, ""))
	},
	"make a compressor":           func() { check(gzip.NewWriter(io.Discard).Close()) },
	"make klauspost's compressor": func() { check(fastgzip.NewWriter(io.Discard).Close()) },
	"load a time zone":            func() { must(time.LoadLocation("Europe/Lisbon")) },

	"grow a slice": func() {
		grown = nil
		for i := range 1000 {
			grown = append(grown, i)
		}
	},
	"join strings": func() { joined = half + half },
	"reflect":      func() { reflect.ValueOf(time.Time{}).MethodByName("String") },
	"allocate":     func() { pointer = new([4]*int) },
}
