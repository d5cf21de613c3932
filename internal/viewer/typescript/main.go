// Typescript prints the types of the viewer's answers as TypeScript, for web/src/model.ts. 'make web' runs it.
//
// It is written by hand because the report embeds pointers, whose fields are absent from the JSON when they are nil.
// A generator that flattens them as required would let the page read a trace's figures where there is no trace.
package main

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/viewer"
)

func main() { fmt.Print(generate(viewer.AnswerTypes())) }

const header = "// Code generated from the server's Go types by 'make web'. DO NOT EDIT.\n"

// generate declares an interface for each struct that the answers can hold, in whatever package it is.
func generate(answers map[string]reflect.Type) string {
	// A name depends on which others there are, so the first pass only finds the structs.
	g := new(generator)
	g.file(answers)
	return g.file(answers)
}

type generator struct{ structs []reflect.Type }

func (g *generator) file(answers map[string]reflect.Type) string {
	text := header + "\nexport interface Answers {\n"
	for _, route := range slices.Sorted(maps.Keys(answers)) {
		text += fmt.Sprintf("  %q: %s;\n", route, g.typeOf(answers[route]))
	}
	var declared []string
	for i := 0; i < len(g.structs); i++ { // declaring one finds more
		declared = append(declared, g.declare(g.structs[i]))
	}
	slices.Sort(declared)
	return text + "}\n" + strings.Join(declared, "")
}

func (g *generator) declare(t reflect.Type) string {
	var bases []string
	var fields string
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		isPointer := f.Type.Kind() == reflect.Pointer
		switch {
		case key == "-" || !f.IsExported() && !f.Anonymous:
		case key == "" && f.Anonymous && isPointer:
			bases = append(bases, "Partial<"+g.typeOf(f.Type)+">")
		case key == "" && f.Anonymous:
			bases = append(bases, g.typeOf(f.Type))
		case key == "" || options == "string":
			panic(fmt.Sprintf("%v.%s needs a plain json tag", t, f.Name))
		case options != "": // omitempty or omitzero
			fields += fmt.Sprintf("  %s?: %s;\n", key, g.typeOf(f.Type))
		case isPointer:
			fields += fmt.Sprintf("  %s: %s | null;\n", key, g.typeOf(f.Type))
		default:
			fields += fmt.Sprintf("  %s: %s;\n", key, g.typeOf(f.Type))
		}
	}
	name := g.nameOf(t)
	if len(bases) > 0 {
		name += " extends " + strings.Join(bases, ", ")
	}
	return "\nexport interface " + name + " {\n" + fields + "}\n"
}

// typeOf relies on the model's promise that a list or a map is never nil, and holds no nil.
func (g *generator) typeOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return g.typeOf(t.Elem())
	case implements[encoding.TextMarshaler](t), kind == reflect.String, t == reflect.TypeFor[[]byte]():
		return "string"
	case implements[json.Marshaler](t), kind == reflect.Interface:
		return "unknown"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Slice, kind == reflect.Array:
		return g.typeOf(t.Elem()) + "[]"
	case kind == reflect.Map:
		return "Record<string, " + g.typeOf(t.Elem()) + ">"
	case kind == reflect.Struct:
		g.structs = uniq.Append(g.structs, t)
		return g.nameOf(t)
	}
	return "number"
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// nameOf is the Go name, after that of its package if another package has it too.
func (g *generator) nameOf(t reflect.Type) string {
	pkg := path.Base(t.PkgPath())
	isNamesake := func(other reflect.Type) bool { return other != t && other.Name() == t.Name() }
	if !slices.ContainsFunc(g.structs, isNamesake) || strings.EqualFold(pkg, t.Name()) {
		return t.Name()
	}
	return strings.ToUpper(pkg[:1]) + pkg[1:] + t.Name()
}
