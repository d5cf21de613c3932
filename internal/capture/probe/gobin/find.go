package gobin

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// Func is a function of the source code.
type Func struct {
	Name string
	// Bodies has one element for each shape of a generic function, and none if
	// every call was inlined or the function is refused.
	Bodies []Body
	// InlinedInto names the functions that hold a copy, whose calls no probe sees.
	InlinedInto []string
	// Copies are the other names of a closure that the pattern misses.
	Copies []string
	// Refusal says why the function must not be probed.
	Refusal string
}

// Find returns the functions whose names match, in the order of their names.
func (b *Binary) Find(pattern *regexp.Regexp) []Func {
	code, hosts := map[string][]function{}, map[string][]string{}
	matches := map[uint32]string{} // by name offset; empty for no match
	match := func(offset uint32) string {
		name, known := matches[offset]
		if !known {
			name = stack.WithoutTypeArguments(b.name(offset))
			if !pattern.MatchString(name) {
				name = ""
			}
			matches[offset] = name
		}
		return name
	}
	stackGrowers := map[uint64]bool{}
	for _, f := range b.funcs {
		if strings.HasPrefix(f.symbol, "runtime.morestack") {
			stackGrowers[f.address] = true
		}
		own := match(f.field(recordName))
		if own != "" {
			code[own] = append(code[own], f)
		}
		for _, offset := range b.inlinedIn(f) {
			// A copy in the function's own instantiation is probed there.
			if name := match(offset); name != "" && (name != own || !f.isInstantiation()) {
				hosts[name] = append(hosts[name], stack.WithoutTypeArguments(f.symbol))
				code[name] = append(code[name], nil...)
			}
		}
	}
	var found []Func
	for _, name := range slices.Sorted(maps.Keys(code)) {
		fn := Func{Name: name, InlinedInto: slices.Compact(slices.Sorted(slices.Values(hosts[name])))}
		for _, f := range code[name] {
			listing, err := b.disassemble(f)
			if f.wrapsOneOf(code[name], listing) {
				continue
			}
			var body Body
			if err == nil {
				body, err = listing.body(stackGrowers)
			}
			if err != nil { // probing only the other shapes would give a wrong count
				fn.Bodies, fn.Refusal = nil, err.Error()
				break
			}
			fn.Bodies = append(fn.Bodies, body)
		}
		if len(fn.Bodies) > 0 {
			fn.Copies = slices.DeleteFunc(b.closureCopies(code[name][0]), pattern.MatchString)
		}
		found = append(found, fn)
	}
	return found
}

// closureName finds the function around a closure, without its package.
var closureName = regexp.MustCompile(`^(?:.*/)?[^.]+(\..+?\.)func\d`)

// closureCopies returns the further names of a closure. Before Go 1.27, inlining
// pkg.F into main.g copies pkg.F.func1 as main.g.F.func2, with a number of g's own.
func (b *Binary) closureCopies(closure function) (names []string) {
	name := stack.WithoutTypeArguments(closure.symbol)
	outer := closureName.FindStringSubmatch(name)
	if outer == nil {
		return nil
	}
	for _, f := range b.funcs {
		if f.field(recordStartLine) != closure.field(recordStartLine) {
			continue
		}
		other := stack.WithoutTypeArguments(f.symbol)
		if around := closureName.FindStringSubmatch(other); around != nil && around[1] != outer[1] &&
			strings.HasSuffix(around[1], outer[1]) {
			names = append(names, other)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isInstantiation reports whether f is a generic function for particular
// types, which adds a dictionary and calls the code for their shape.
func (f function) isInstantiation() bool {
	return strings.Contains(f.symbol, "[") && !strings.Contains(f.symbol, "go.shape.")
}

// wrapsOneOf reports whether f only leads to a namesake, so that probing both
// would count a call twice.
func (f function) wrapsOneOf(namesakes []function, l *listing) bool {
	return slices.ContainsFunc(namesakes, func(other function) bool {
		if other.symbol == f.symbol { // one for each ABI; "wrapper" is the highest kind
			return f.record[recordKind] > other.record[recordKind]
		}
		return f.isInstantiation() && l != nil && l.leadsTo(other.address)
	})
}
