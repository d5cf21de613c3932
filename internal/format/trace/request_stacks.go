package trace

import (
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// serverStacks knows what each stack shows of a request.
type serverStacks struct {
	handlers *stack.Handlers
	isServer []bool // by the index of a frame
	// ids are the stacks that have such a frame, and shows has what all of them show, by StackID.
	ids   []StackID
	shows []sighting
	tells []uint8 // 1 if that is anything
	// frames has one frame of each handler, so that equal handlers have equal ids.
	frames map[string]FrameID
}

type sighting struct {
	handler FrameID
	phase   stack.Phase
	facts   Request
	// inChain says that the handler is one of several that are called in turn.
	inChain bool
	// awaitsNews says that the handler waits on a channel, and not for a call.
	awaitsNews bool
	// fetches says that it works for whoever fetches profiles.
	fetches bool
	// marks says that a task which begins here stands for the request. renames says that
	// it is the Middleware's, which has only the method for a route that it cannot read.
	marks, renames bool
}

// update takes in the stacks that a generation adds. They come before its events, so even its first request
// is judged with what all of its stacks tell of middleware. It reports whether any stack is a server's.
func (ss *serverStacks) update(symbols Symbols) bool {
	list, known := symbols.stacks, len(ss.ids)
	for _, f := range list.frames[len(ss.isServer):] {
		ss.isServer = append(ss.isServer, f.IsServers())
	}
	for id := StackID(len(ss.shows)); int(id) < max(1, len(list.ends)); id++ {
		ss.shows, ss.tells = append(ss.shows, sighting{}), append(ss.tells, 0)
		if slices.ContainsFunc(list.at(id), func(frame uint32) bool { return ss.isServer[frame] }) {
			ss.ids = append(ss.ids, id)
		}
	}
	if len(ss.ids) > known {
		ss.learn(symbols, known)
	}
	return len(ss.ids) > 0
}

// learn looks at all stacks again only if the new ones have changed what is known.
func (ss *serverStacks) learn(symbols Symbols, known int) {
	if ss.handlers == nil {
		ss.handlers, ss.frames = stack.NewHandlers(), map[string]FrameID{}
	}
	shapes, roles := ss.handlers.Known()
	ss.handlers.Learn(symbols.all(ss.ids[known:]))
	if nowShapes, _ := ss.handlers.Known(); known > 0 && nowShapes != shapes {
		ss.handlers.Learn(symbols.all(ss.ids))
	}
	if _, nowRoles := ss.handlers.Known(); nowRoles != roles {
		known = 0
	}
	for _, id := range ss.ids[known:] {
		ss.shows[id] = ss.look(id, symbols)
		if ss.shows[id] != (sighting{}) {
			ss.tells[id] = 1
		}
	}
}

func (ss *serverStacks) look(id StackID, symbols Symbols) sighting {
	s := symbols.Stack(id)
	seen := sighting{phase: s.Phase(), marks: ss.handlers.MarksRequest(s), fetches: s.IsProfilers()}
	seen.renames = s.Calls("github.com/goscope/goscope/record/recordhttp.")
	seen.awaitsNews = s.AwaitsNews()
	if s.ServesGRPC() {
		seen.facts = ByGRPC
	}
	if i := ss.handlers.Of(s); i >= 0 {
		seen.handler, seen.inChain = ss.frames[s[i].Func], s.IsInChain(i)
		if seen.awaitsNews && s.ServesGRPCStream() {
			seen.facts |= Streams // its sends may show in no event
		}
		if seen.handler == 0 {
			seen.handler = FrameID(symbols.stacks.at(id)[i] + 1)
			ss.frames[s[i].Func] = seen.handler
		}
	}
	return seen
}

func (s Symbols) all(ids []StackID) []stack.Stack {
	stacks := make([]stack.Stack, len(ids))
	for i, id := range ids {
		stacks[i] = s.Stack(id)
	}
	return stacks
}
