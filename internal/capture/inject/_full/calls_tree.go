package runtime

import "internal/runtime/atomic"

const (
	goscopeNodeBits  = 18
	goscopeMostNodes = 1 << goscopeNodeBits
	// goscopeMostEdges leaves half the nodes for the stand-ins of a full tree, and half the table empty.
	goscopeMostEdges = goscopeMostNodes/2 - uint32(len(goscopeCalls.processors))
)

// goscopeTree is the call tree, which all processors share. It only grows, and
// takes no lock. Node 0 is the root.
var goscopeTree struct {
	nodes    []goscopeNode
	lastNode atomic.Uint32
	// edges is a hash table. An entry is a parent and a function, and in its low bits the node that they lead to.
	edges     *[goscopeMostNodes]atomic.Uint64
	edgeCount atomic.Uint32
}

type goscopeNode struct {
	parent, function uint32
	distinct         uint32 // functions from the root to here
	// rest stands for all the callees that a full tree has no room for. It is its own rest.
	rest atomic.Uint32
}

func goscopeEdgeOf(parent, function uint32) (key uint64, slot uint64) {
	key = uint64(function)<<goscopeNodeBits | uint64(parent)
	return key, key * 0x9e3779b97f4a7c15 >> (64 - goscopeNodeBits)
}

func goscopeChild(parent, function uint32) uint32 {
	for key, slot := goscopeEdgeOf(parent, function); ; slot++ {
		entry := &goscopeTree.edges[slot%goscopeMostNodes]
		edge := entry.Load()
		if edge == 0 {
			if goscopeTree.edgeCount.Load() >= goscopeMostEdges {
				return goscopeRestOf(parent)
			}
			goscopeTree.edgeCount.Add(1)
			entry.CompareAndSwap(0, key<<goscopeNodeBits|uint64(goscopeNodeFor(parent, function)))
			edge = entry.Load()
		}
		if edge>>goscopeNodeBits == key {
			return uint32(edge % goscopeMostNodes)
		}
	}
}

// goscopeNodeFor folds recursion: a call goes back to an ancestor with the same
// function, if the path then still names every function that is on the stack.
func goscopeNodeFor(parent, function uint32) uint32 {
	nodes := goscopeTree.nodes
	distinct := nodes[parent].distinct + 1
	for i := parent; i != 0; i = nodes[i].parent {
		if nodes[i].function == function {
			distinct--
			if nodes[i].distinct == distinct {
				return i
			}
			break
		}
	}
	return goscopeNewNode(parent, function, distinct)
}

func goscopeNewNode(parent, function, distinct uint32) uint32 {
	id := goscopeTree.lastNode.Add(1)
	node := &goscopeTree.nodes[id]
	node.parent, node.function, node.distinct = parent, function, distinct
	return id
}

func goscopeRestOf(parent uint32) uint32 {
	t := &goscopeTree
	rest := &t.nodes[parent].rest
	if rest.Load() == 0 {
		if t.lastNode.Load() >= goscopeMostNodes-uint32(len(goscopeCalls.processors)) {
			return parent
		}
		id := goscopeNewNode(parent, goscopeOtherFunctions, 0)
		t.nodes[id].rest.Store(id)
		rest.CompareAndSwap(0, id)
	}
	return rest.Load()
}
