package main

import (
	"compress/gzip"
	"crypto/pbkdf2"
	"crypto/sha256"
	htmltemplate "html/template"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"time"
	_ "time/tzdata" // for a machine without zones

	fastgzip "github.com/klauspost/compress/gzip"
	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/scrypt"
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

	"compress":                compressor(gzip.NewWriter(io.Discard)),
	"compress with klauspost": compressor(fastgzip.NewWriter(io.Discard)),
	"hash with PBKDF2":        func() { must(pbkdf2.Key(sha256.New, "secret", noise[:16], 10_000, 32)) },
	"hash with Argon2":        func() { argon2.IDKey(noise[:8], noise[:16], 1, 1024, 1, 32) },
	"hash with bcrypt":        func() { must(bcrypt.GenerateFromPassword(noise[:8], bcrypt.MinCost)) },
	"hash with scrypt":        func() { must(scrypt.Key(noise[:8], noise[:16], 1024, 8, 1, 32)) },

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

var noise = func() (text []byte) {
	for i := range 40_000 {
		text = strconv.AppendInt(text, int64(i*i%9973), 10)
	}
	return text
}()

// compressor returns a step that gives each method about as much work, since small writes are kept for later.
func compressor(w interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
},
) func() {
	const small, times = 30_000, 5
	return func() {
		must(w.Write(noise))
		for range times {
			w.Reset(io.Discard)
			must(w.Write(noise[:small]))
			check(w.Flush())
			w.Reset(io.Discard)
			must(w.Write(noise[:small]))
			check(w.Close())
		}
		w.Reset(io.Discard)
	}
}
