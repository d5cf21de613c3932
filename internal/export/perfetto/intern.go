package perfetto

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/goscope/goscope/internal/export/pb"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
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
	frames  map[stack.Frame]uint64
	stacks  []bool // by StackID
}

type internedKey struct {
	table protowire.Number
	text  string
}

// start opens the sequence, with the definitions that every recording needs.
func (s *sequence) start(binary string) {
	s.texts, s.frames = map[internedKey]uint64{}, map[stack.Frame]uint64{}
	m, packet := s.openPacket()
	s.closePacket(m.Uint(packetFlags, stateCleared).Uint(packetIsFirst, 1), packet)
	for id, text := range categories[1:] {
		s.define(internedCategories, uint64(id+1), pb.Message{}.Text(internedText, text))
	}
	for id, text := range argNames[1:] {
		s.define(internedArgNames, uint64(id+1), pb.Message{}.Text(internedText, text))
	}
	s.define(internedMappings, onlyMapping, pb.Message{}.Uint(mappingPath, s.intern(internedMappingPaths, binary)))
}

func (s *sequence) define(table protowire.Number, id uint64, fields pb.Message) {
	m, packet := s.openPacket()
	m, data := m.Uint(packetFlags, needsState).Open(packetInterned)
	m, entry := m.Open(table)
	s.closePacket(append(m.Uint(internedID, id), fields...).Close(entry).Close(data), packet)
}

func (s *sequence) intern(table protowire.Number, text string) uint64 {
	id, ok := s.texts[internedKey{table, text}]
	if !ok {
		id = uint64(len(s.texts) + 1)
		s.texts[internedKey{table, text}] = id
		s.define(table, id, pb.Message{}.Text(internedText, text))
	}
	return id
}

func (s *sequence) name(text string) nameID { return nameID(s.intern(internedNames, orUnnamed(text))) }

func orUnnamed(name string) string { return cmp.Or(name, "(no name)") }

func (s *sequence) internStack(id trace.StackID) {
	s.stacks[id] = true
	var fields pb.Message
	for _, frame := range slices.Backward(s.symbols.Stack(id)) {
		fields = fields.Uint(stackFrame, s.internFrame(frame))
	}
	s.define(internedStacks, uint64(id), fields)
}

func (s *sequence) internFrame(f stack.Frame) uint64 {
	id, ok := s.frames[f]
	if !ok {
		id = uint64(len(s.frames) + 1)
		s.frames[f] = id
		s.define(internedFrames, id, pb.Message{}.Uint(frameFunction, s.intern(internedFunctions, f.Func)).
			Uint(frameMapping, onlyMapping).
			Uint(framePC, f.PC).Uint(frameFile, s.intern(internedFiles, f.File)).Uint(frameLine, uint64(f.Line)))
	}
	return id
}
