package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// requestNames names requests by their routes or their handlers.
type requestNames struct {
	// table is the one that consumers see. The emitter has its own, since it may be ahead by any number of chunks.
	table     *nameTable
	ofEmitter []NameID
	differs   bool

	byHandler map[FrameID]NameID
	taken     map[string]bool
	// routes has what each step of routing leads to, by the route so far and the step's category.
	routes map[[2]NameID]map[string]NameID
	// methods has, by NameID, the method in the category of a route's log, or notRoute.
	methods []string
}

// clone returns a copy that can grow apart.
func (n *requestNames) clone() requestNames {
	c := *n
	c.table, c.ofEmitter, c.methods = n.table.clone(), slices.Clip(n.ofEmitter), slices.Clip(n.methods)
	c.byHandler, c.taken, c.routes = maps.Clone(n.byHandler), maps.Clone(n.taken), map[[2]NameID]map[string]NameID{}
	return c
}

const notRoute = "-"

var named = Kinds(PauseBegin, TaskBegin, RegionBegin, RegionEnd, Log)

// renumber changes a chunk over from the emitter's names.
func (n *requestNames) renumber(c *Chunk) {
	for _, name := range c.Symbols.names[len(n.ofEmitter):] {
		id := n.table.intern([]byte(name), maxNamesWithPauses)
		n.differs = n.differs || int(id) != len(n.ofEmitter)
		n.ofEmitter = append(n.ofEmitter, id)
	}
	c.Symbols.names = n.table.names
	if n.differs {
		for _, e := range c.Of(named) {
			e.Name = n.ofEmitter[e.Name]
		}
	}
}

// methodOf reports whether a log's category is that of a route.
func (n *requestNames) methodOf(category NameID) (method string, isRoute bool) {
	for _, name := range n.table.names[len(n.methods):] {
		method, isRoute = strings.CutPrefix(name, routePrefix)
		if !isRoute {
			method = notRoute
		}
		n.methods = append(n.methods, method)
	}
	return n.methods[category], n.methods[category] != notRoute
}

// ofHandler is as short as it can be while no two handlers share it.
func (n *requestNames) ofHandler(handler FrameID, symbols Symbols) NameID {
	id, ok := n.byHandler[handler]
	if !ok {
		name := UnknownHandler
		if function := symbols.Frame(handler).Func; handler != 0 {
			name = stack.Short(function)
			if n.taken[name] {
				name = function
			}
		}
		id = n.table.intern([]byte(name), MaxNames)
		n.byHandler[handler], n.taken[name] = id, true
	}
	return id
}

// ofRoute returns the route after one more router has matched a pattern.
func (n *requestNames) ofRoute(outer, category NameID, pattern []byte) NameID {
	key := [2]NameID{outer, category}
	id, ok := n.routes[key][string(pattern)]
	if ok {
		return id
	}
	method, _ := n.methodOf(category)
	id = n.table.intern([]byte(joinRoute(method, n.table.names[outer], string(pattern))), MaxNames)
	if id != OtherNames {
		if n.routes[key] == nil {
			n.routes[key] = map[string]NameID{}
		}
		n.routes[key][string(pattern)] = id
	}
	return id
}

// joinRoute puts a pattern under that of an outer router, which may have stripped its prefix.
func joinRoute(method, outer, pattern string) string {
	pathOf := func(route string) string { return route[strings.LastIndexAny(route, " \t")+1:] }
	outer, pattern = pathOf(outer), pathOf(pattern)
	prefix := strings.TrimSuffix(outer, "*")
	switch {
	case outer != "" && !strings.Contains(outer, "/"): // an alias
		pattern = outer + "+" + pattern
	case pattern == "/": // it is reached with the last slash and without
		pattern = cmp.Or(strings.TrimSuffix(prefix, "/"), pattern)
	case strings.HasSuffix(prefix, "/") && !strings.HasPrefix(pattern, prefix):
		pattern = prefix + strings.TrimPrefix(pattern, "/")
	}
	if method == "" {
		return pattern
	}
	return method + " " + pattern
}
