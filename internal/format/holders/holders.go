package holders

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// Holder is a variable or field at which a fix would be made. No memory counts for two.
type Holder struct {
	Path    string `json:"path"`
	Type    string `json:"type,omitempty"`
	Bytes   int64  `json:"bytes"`
	Objects int64  `json:"objects"`
	// AllocatedBy allocated the most of it, as far as the heap profile's samples show.
	AllocatedBy stack.Place `json:"allocated_by,omitzero"`
	// Calls is how many calls have the variable that the path begins with. A global has none.
	Calls int64       `json:"calls,omitempty"`
	Short ShortSlices `json:"short_slices,omitzero"`

	sites map[stack.Place]int64
}

// KeepsArrays reports whether short slices account for a good part of the holder.
func (h Holder) KeepsArrays() bool { return h.Short.ArrayBytes > h.Bytes/4 }

// Holders divides the memory among the collections that hold it, largest first.
func (s *Snapshot) Holders() []Holder {
	var all []*Holder
	var divide func(n *Node, path string, calls int64)
	divide = func(n *Node, path string, calls int64) {
		h := &Holder{Path: path, Type: n.Type, Calls: calls, sites: map[stack.Place]int64{}}
		all = append(all, h)
		h.add(n)
		for _, child := range n.Children {
			switch {
			case child.Local:
				divide(child, path+"."+child.Name, child.Count)
			case n.leavesTo(child):
				divide(child, path+"."+child.Name, calls)
			default:
				child.Each(h.add)
			}
		}
	}
	for _, root := range s.Roots {
		divide(root, root.Name, 0)
	}
	list := []Holder{}
	for _, h := range all {
		if h.Bytes > 0 {
			list = append(list, *h)
		}
	}
	slices.SortFunc(list, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path))
	})
	return list
}

func (h *Holder) add(n *Node) {
	h.Bytes += n.Bytes
	h.Objects += n.Objects
	h.Short.Add(n.Short)
	for _, site := range n.Sites {
		h.sites[site.Place] += site.Bytes
		if h.sites[site.Place] > h.sites[h.AllocatedBy] {
			h.AllocatedBy = site.Place
		}
	}
}

// leavesTo reports whether a field is a holder of its own. Those of a plain struct are. That of a collection's
// elements is if it has nearly all the memory, in a larger collection: a few shards, with a map in each.
func (n *Node) leavesTo(field *Node) bool {
	const plain, nearlyAll = 2, 0.95
	if n.length() <= plain {
		return true
	}
	whole, _ := n.total()
	part, _ := field.total()
	return float64(part) >= nearlyAll*float64(whole) && field.longest() > n.length()
}

// length is about how many elements one variable or field with this path has. Each megabyte of a buffer counts as one.
func (n *Node) length() float64 {
	elements := max(n.Objects, n.Bytes>>20)
	for _, child := range n.Children {
		elements = max(elements, child.Count)
	}
	return float64(elements) / float64(max(n.Count, 1))
}

// longest is the greatest length on the way to most of the memory.
func (n *Node) longest() float64 {
	length := n.length()
	whole, _ := n.total()
	for _, child := range n.Children {
		if part, _ := child.total(); part > whole/4 {
			length = max(length, child.longest())
		}
	}
	return length
}
