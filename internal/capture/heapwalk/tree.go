package heapwalk

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/capture/debuginfo"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/stack"
)

// node is a path from a root.
type node struct {
	name, typeName string
	fieldOf        *debuginfo.Type
	parent         *node
	children       []*node
	depth, number  int
	typed, untyped pile

	// count is how many variables or fields with this path point anywhere. The rest is of what
	// they were first to reach.
	count, bytes, objects uint64
	short                 holders.ShortSlices
	samples               []*Sample
}

// tree has all paths. Those of its top are the roots.
type tree struct {
	top   node
	nodes map[step]*node
}

type step struct {
	from *node
	name string
}

// mostNodes bounds the paths through many types that all point to each other, as those of a syntax tree do.
const mostNodes = 200_000

// child returns the path that is one name longer, or n itself if there is no name or no room.
func (t *tree) child(n *node, name string, of, fieldOf *debuginfo.Type) *node {
	if name == "" {
		return n
	}
	if child := t.nodes[step{n, name}]; child != nil {
		return child
	}
	if fieldOf != nil && n.depth > 2 && len(t.nodes) >= mostNodes || n.depth == holders.Deepest {
		return n
	}
	child := &node{name: name, fieldOf: fieldOf, parent: n, depth: n.depth + 1, number: len(t.nodes)}
	// The compiler has one type for every pointer that is a type argument.
	if of != nil && of.Name != "go.shape.*uint8" && name != holders.Timers {
		child.typeName = strings.ReplaceAll(of.Name, "go.shape.", "")
	}
	child.typed, child.untyped = pile{node: child}, pile{node: child, untyped: true}
	t.nodes[step{n, name}], n.children = child, append(n.children, child)
	return child
}

// enter is child for one more variable or field.
func (t *tree) enter(n *node, name string, of, fieldOf *debuginfo.Type) *node {
	child := t.child(n, name, of, fieldOf)
	if child != n {
		child.count++
	}
	return child
}

func (t *tree) root(name string) *node { return t.child(&t.top, name, nil, nil) }

// folded returns where the path first met a struct of some type, if it has. That makes one path of a list or a tree.
func (n *node) folded(t *debuginfo.Type) *node {
	for outer := n; outer != nil && t.Kind == debuginfo.Struct; outer = outer.parent {
		if outer.fieldOf == t {
			return outer.parent
		}
	}
	return n
}

// total returns what a path and all longer ones hold.
func (n *node) total() (bytes, objects uint64) {
	bytes, objects = n.bytes, n.objects
	for _, child := range n.children {
		childBytes, childObjects := child.total()
		bytes, objects = bytes+childBytes, objects+childObjects
	}
	return bytes, objects
}

// stored returns what is kept of a path. Longer ones with less than some bytes become part of it.
func (n *node) stored(least uint64) *holders.Node {
	out := &holders.Node{Name: n.name, Local: n.depth == 2 && n.fieldOf == nil, Type: n.typeName, Count: int64(n.count)}
	sites := map[stack.Place]float64{}
	var absorb func(*node)
	absorb = func(part *node) {
		out.Bytes += int64(part.bytes)
		out.Objects += int64(part.objects)
		out.Short.Add(part.short)
		for _, s := range part.samples {
			sites[siteOf(s.Stack)] += s.Bytes
		}
		for _, child := range part.children {
			if bytes, _ := child.total(); bytes >= least {
				out.Children = append(out.Children, child.stored(least))
			} else {
				absorb(child)
			}
		}
	}
	absorb(n)
	const mostSites = 8
	delete(sites, stack.Place{})
	places := slices.SortedFunc(maps.Keys(sites), func(a, b stack.Place) int {
		return cmp.Or(cmp.Compare(sites[b], sites[a]), a.Compare(b))
	})
	for _, place := range places[:min(len(places), mostSites)] {
		out.Sites = append(out.Sites, holders.Site{Place: place, Bytes: int64(math.Round(sites[place]))})
	}
	return out
}

// siteOf returns the innermost line outside Go's library, or else the one that allocated, unless that is the runtime's.
func siteOf(s stack.Stack) stack.Place {
	if len(s) == 0 || stack.Package(s[0].Func) == "runtime" {
		return stack.Place{}
	}
	return s[len(s.Library())%len(s)].Place()
}

// calibrate makes some samples stand for exactly so much. Each keeps its own object, and only what it stands for
// beyond that is scaled. If all are so large that they stand for nothing more, it returns the rest as one more.
func calibrate(samples []*Sample, bytes, objects uint64) (rest *Sample) {
	rest = &Sample{Bytes: float64(bytes), Objects: float64(objects) - float64(len(samples))}
	var moreBytes, moreObjects float64
	for _, s := range samples {
		rest.Bytes -= float64(s.Size)
		moreBytes, moreObjects = moreBytes+s.Bytes-float64(s.Size), moreObjects+s.Objects-1
	}
	if moreBytes < 1 || moreObjects <= 0 {
		return rest
	}
	for _, s := range samples {
		s.Bytes = float64(s.Size) + rest.Bytes*(s.Bytes-float64(s.Size))/moreBytes
		s.Objects = 1 + rest.Objects*(s.Objects-1)/moreObjects
	}
	return nil
}
