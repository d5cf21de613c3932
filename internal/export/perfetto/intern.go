package perfetto

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/goscope/goscope/internal/trace"
)

type (
	category uint8
	argName  uint8
	nameID   uint32
)

const (
	ofProcessor category = iota + 1
	ofGoroutine
	ofState
	ofWake
	ofRegion
	ofTask
	ofLog
	ofSample
	ofGC
	ofPause
)

var categories = []string{
	ofProcessor: "processor", ofGoroutine: "goroutine", ofState: "state", ofWake: "wake", ofRegion: "region",
	ofTask: "task", ofLog: "log", ofSample: "sample", ofGC: "gc", ofPause: "pause",
}

const (
	goroutineArg argName = iota + 1
	taskArg
	parentArg
	messageArg
	incompleteArg
	continuedArg
	traceArg
	spanArg
	execArg
	schedWaitArg
	syscallArg
	blockedArg
)

var argNames = []string{
	goroutineArg: "goroutine", taskArg: "task", parentArg: "parent_task", messageArg: "message",
	incompleteArg: "incomplete", continuedArg: "continued", traceArg: "trace_id", spanArg: "span_id",
	execArg: "exec_ns", schedWaitArg: "sched_wait_ns", syscallArg: "syscall_ns", blockedArg: "blocked_ns",
}

// onlyMapping is the binary of every frame; Perfetto drops a frame that has none.
const onlyMapping = 1

// interner remembers what a sequence has defined. Stacks keep the trace's own ids.
type interner struct {
	symbols *trace.Symbols
	texts   map[internedKey]uint64
	frames  map[trace.Frame]uint64
	stacks  []bool // by StackID
}

type internedKey struct {
	table protowire.Number
	text  string
}

// start opens the sequence, with the definitions that every recording needs.
func (s *sequence) start(binary string) {
	s.texts, s.frames = map[internedKey]uint64{}, map[trace.Frame]uint64{}
	m, packet := s.openPacket()
	s.closePacket(m.uint(packetFlags, stateCleared).uint(packetIsFirst, 1), packet)
	for id, text := range categories[1:] {
		s.define(internedCategories, uint64(id+1), message{}.text(internedText, text))
	}
	for id, text := range argNames[1:] {
		s.define(internedArgNames, uint64(id+1), message{}.text(internedText, text))
	}
	s.define(internedMappings, onlyMapping, message{}.uint(mappingPath, s.intern(internedMappingPaths, binary)))
}

func (s *sequence) define(table protowire.Number, id uint64, fields message) {
	m, packet := s.openPacket()
	m, data := m.uint(packetFlags, needsState).open(packetInterned)
	m, entry := m.open(table)
	s.closePacket(append(m.uint(internedID, id), fields...).close(entry).close(data), packet)
}

func (s *sequence) intern(table protowire.Number, text string) uint64 {
	id, ok := s.texts[internedKey{table, text}]
	if !ok {
		id = uint64(len(s.texts) + 1)
		s.texts[internedKey{table, text}] = id
		s.define(table, id, message{}.text(internedText, text))
	}
	return id
}

func (s *sequence) name(text string) nameID { return nameID(s.intern(internedNames, orUnnamed(text))) }

func orUnnamed(name string) string { return cmp.Or(name, "(no name)") }

func (s *sequence) internStack(id trace.StackID) {
	s.stacks[id] = true
	var fields message
	for _, frame := range slices.Backward(s.symbols.Stack(id)) {
		fields = fields.uint(stackFrame, s.internFrame(frame))
	}
	s.define(internedStacks, uint64(id), fields)
}

func (s *sequence) internFrame(f trace.Frame) uint64 {
	id, ok := s.frames[f]
	if !ok {
		id = uint64(len(s.frames) + 1)
		s.frames[f] = id
		s.define(internedFrames, id, message{}.uint(frameFunction, s.intern(internedFunctions, f.Func)).uint(frameMapping, onlyMapping).
			uint(framePC, f.PC).uint(frameFile, s.intern(internedFiles, f.File)).uint(frameLine, uint64(f.Line)))
	}
	return id
}
