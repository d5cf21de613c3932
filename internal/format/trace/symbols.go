package trace

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/stack"
)

// StackID identifies a stack. Equal stacks have equal ids throughout a trace,
// and ids are dense.
type StackID uint32

// NoStack is the empty stack.
const NoStack StackID = 0

// NameID identifies the name of a task or region, a log category or the reason
// for a pause. Equal names have equal ids throughout a trace, and ids are dense.
type NameID uint16

// The names with fixed ids.
const (
	NoName NameID = iota
	// OtherNames stands for every name past the first MaxNames.
	OtherNames
)

// Symbols resolves ids. Its tables only ever grow at the end, so a copy is a
// snapshot that can be read while the reader adds to them.
type Symbols struct {
	stacks stackList
	names  []string
}

// Stack returns the frames of a stack, innermost first.
func (s Symbols) Stack(id StackID) stack.Stack {
	indexes := s.stacks.at(id)
	frames := make(stack.Stack, len(indexes))
	for i, index := range indexes {
		frames[i] = s.stacks.frames[index]
	}
	return frames
}

// Depth returns the number of frames in a stack.
func (s Symbols) Depth(id StackID) int { return len(s.stacks.at(id)) }

// Name returns the text of a name, which is safe to print.
func (s Symbols) Name(id NameID) string { return s.names[id] }

type stackList struct {
	frames  stack.Stack
	indexes []uint32 // into frames, one stack after another
	ends    []uint32 // by StackID: where the stack ends in indexes
}

func (l stackList) at(id StackID) []uint32 {
	if id == NoStack {
		return nil
	}
	return l.indexes[l.ends[id-1]:l.ends[id]]
}

// stackTable gives each distinct stack one id, whatever its generation calls it.
type stackTable struct {
	stackList
	texts    []string
	textIDs  map[string]uint32
	frameIDs map[frameKey]uint32
	byHash   map[uint64]StackID
	seed     maphash.Seed
	scratch  []byte

	recentFrames [1 << 12]recentFrame
}

type recentFrame struct {
	frameKey
	index uint32
	isSet bool
}

type frameKey struct {
	pc, line       uint64
	function, file uint32 // from internText
}

func newStackTable() *stackTable {
	t := &stackTable{
		stackList: stackList{ends: []uint32{0}},
		textIDs:   map[string]uint32{},
		frameIDs:  map[frameKey]uint32{},
		byHash:    map[uint64]StackID{},
		seed:      maphash.MakeSeed(),
	}
	t.internText(nil)
	return t
}

// clone returns a copy that can grow apart.
func (t *stackTable) clone() *stackTable {
	return &stackTable{
		stackList: stackList{slices.Clip(t.frames), slices.Clip(t.indexes), slices.Clip(t.ends)},
		texts:     slices.Clip(t.texts), textIDs: maps.Clone(t.textIDs), frameIDs: maps.Clone(t.frameIDs),
		byHash: maps.Clone(t.byHash), seed: t.seed,
	}
}

// internText numbers a function or file name. The empty one is 0.
func (t *stackTable) internText(text []byte) uint32 {
	id, ok := t.textIDs[string(text)]
	if !ok {
		s := string(text)
		id = uint32(len(t.texts))
		t.texts = append(t.texts, plaintext.Clean(s))
		t.textIDs[s] = id
	}
	return id
}

// internFrame tries the frame last seen at about that PC first, since each generation repeats all of its stacks.
func (t *stackTable) internFrame(key frameKey) uint32 {
	recent := &t.recentFrames[key.pc%uint64(len(t.recentFrames))]
	if recent.frameKey == key && recent.isSet {
		return recent.index
	}
	index, ok := t.frameIDs[key]
	if !ok {
		index = uint32(len(t.frames))
		t.frames = append(t.frames, stack.Frame{
			PC: key.pc, Func: t.texts[key.function], File: t.texts[key.file], Line: int64(uint32(key.line)),
		})
		t.frameIDs[key] = index
	}
	*recent = recentFrame{key, index, true}
	return index
}

// internStack numbers a list of frames from internFrame.
func (t *stackTable) internStack(frames []uint32) (StackID, error) {
	// The runtime at times writes an empty stack as one blank frame.
	if len(frames) == 0 || len(frames) == 1 && t.frames[frames[0]].Func == "" {
		return NoStack, nil
	}
	t.scratch = t.scratch[:0]
	for _, f := range frames {
		t.scratch = binary.LittleEndian.AppendUint32(t.scratch, f)
	}
	hash := maphash.Bytes(t.seed, t.scratch)
	for ; t.byHash[hash] != NoStack; hash++ {
		if id := t.byHash[hash]; slices.Equal(t.at(id), frames) {
			return id, nil
		}
	}
	if len(t.ends) > maxStacks || len(t.frames) > maxStacks {
		return NoStack, fmt.Errorf("more distinct stacks or frames than the limit of %d", maxStacks)
	}
	id := StackID(len(t.ends))
	t.indexes = append(t.indexes, frames...)
	t.ends = append(t.ends, uint32(len(t.indexes)))
	t.byHash[hash] = id
	return id, nil
}

type nameTable struct {
	names      []string
	ids        map[string]NameID
	overflowed bool
}

func newNameTable() *nameTable {
	return &nameTable{
		names: []string{NoName: "", OtherNames: "(other names)"},
		ids:   map[string]NameID{"": NoName},
	}
}

func (t *nameTable) clone() *nameTable {
	return &nameTable{slices.Clip(t.names), maps.Clone(t.ids), t.overflowed}
}

// intern numbers a name, unless the table already holds limit others.
func (t *nameTable) intern(text []byte, limit int) NameID {
	if id, ok := t.ids[string(text)]; ok {
		return id
	}
	name := plaintext.Clean(string(text))
	if id, ok := t.ids[name]; ok {
		return id
	}
	if len(t.ids) > limit {
		t.overflowed = true
		return OtherNames
	}
	id := NameID(len(t.names))
	t.names = append(t.names, name)
	t.ids[name] = id
	return id
}
