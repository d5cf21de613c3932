package heapwalk

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/stack"
)

// aliases are the variables that a server's main hands on and never uses again. They are no roots, but where
// the walk meets their values, they are better names than net/http.(*Server).Serve.s.Handler.
type aliases struct {
	byValue map[value]*node
	// byType has those whose value is lost. If main has several of a type, it has nil.
	byType map[*debuginfo.Type]*node
	// inBlock has those of a loop or a branch. One may be a cursor, so it only replaces a name in Go's library.
	inBlock map[*node]bool
	// inLibrary says that the walk comes from a root in Go's library, so that even a likely name is better.
	inLibrary bool
}

// noteAliases takes one of the main goroutine's frames.
func (w *walker) noteAliases(c call) {
	for _, local := range w.info.Locals(c.PC) {
		t := local.Type
		isToCome := slices.ContainsFunc(c.Lines, func(f stack.Frame) bool {
			return f.Func == local.Func && f.Line < local.Line
		})
		if t.Kind != debuginfo.Pointer || isToCome || local.Name == "" || !stack.InModule(local.Func, "") {
			continue
		}
		n := w.child(w.root(local.Func), local.Name, t, nil)
		w.inBlock[n] = local.InBlock
		_, isSecond := w.byType[t.Elem]
		w.byType[t.Elem] = nil
		if len(local.Pieces) == 0 {
			if !isSecond && t.Name == "*"+t.Elem.Name && stack.InModule(t.Elem.Name, "") {
				w.byType[t.Elem] = n
			}
			continue
		}
		at := c.Top + uint64(local.Pieces[0].At)
		if v := (value{c.Stack.word(at), t.Elem}); !slices.Contains(c.Slots, at) && w.byValue[v] == nil {
			w.byValue[v] = n
		}
	}
}

// aliased returns the best name for a value that a path leads to.
func (w *walker) aliased(v value, n *node) *node {
	alias := w.byValue[v]
	if alias == nil && w.byType[v.t] != nil && w.isServers(n) {
		alias, w.byType[v.t] = w.byType[v.t], nil
	}
	if alias == nil || w.inBlock[alias] && !w.isServers(n) {
		return n
	}
	alias.count = 1
	return alias
}

// isServers reports whether a path goes through Go's library, or ends in a server or a router of it.
func (w *walker) isServers(n *node) bool {
	return w.inLibrary || strings.HasPrefix(strings.TrimPrefix(n.typeName, "*"), "net/http.")
}

// declarer returns the path for what a closure captures. If only Go's library leads to it, as
// to a handler, those are best known as variables of the function that made it.
func (w *walker) declarer(closure *debuginfo.Type, n *node) *node {
	function := stack.WithoutTypeArguments(stack.Enclosing(closure.Name))
	root := n
	for root.depth > 1 {
		root = root.parent
	}
	isMethodValue := len(closure.Fields) == 1 && closure.Fields[0].Name == ""
	if !w.inLibrary || stack.InModule(root.name, "") || !stack.InModule(function, "") || isMethodValue {
		return n
	}
	return w.root(function)
}
