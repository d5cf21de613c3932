package perfetto

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of Perfetto's messages. The tests decode the output with the published definitions.
const (
	tracePacket = 1

	packetClockSnapshot, packetTimestamp, packetSequence, packetEvent = 6, 8, 10, 11
	packetInterned, packetFlags, packetTrack, packetIsFirst           = 12, 13, 60, 87

	snapshotClock, snapshotPrimary = 1, 2
	clockID, clockTimestamp        = 1, 2

	trackUUID, trackName, trackProcess, trackParent, trackCounter = 1, 2, 3, 5, 8
	trackOrdering, trackRank, trackMerging                        = 11, 12, 15
	processID, processCommand, processName, processLabel          = 1, 2, 6, 8
	counterUnit                                                   = 3

	eventCategory, eventArg, eventType, eventNameID, eventTrack = 3, 4, 9, 10, 11
	eventName, eventValue, eventFlow, eventFlowEnd, eventStack  = 23, 30, 47, 48, 56
	argNameID, argBool, argUint, argString                      = 1, 2, 3, 6

	internedCategories, internedNames, internedArgNames, internedFunctions = 1, 2, 3, 5
	internedFrames, internedStacks, internedMappingPaths, internedFiles    = 6, 7, 17, 18
	internedMappings                                                       = 19

	internedID, internedText                                   = 1, 2
	frameFunction, frameMapping, framePC, frameFile, frameLine = 2, 3, 4, 5, 6
	stackFrame                                                 = 2
	mappingPath                                                = 7
)

// The values of its enumerations.
const (
	stateCleared, needsState                     = 1, 2
	realTime, bootTime                           = 1, 6
	sliceBegin, sliceEnd, instant, counterSample = 1, 2, 3, 4
	orderByRank                                  = 3
	mergeByName, mergeNever                      = 1, 2
	unitCount, unitBytes                         = 2, 3
)

// message is encoded protobuf. Its methods append, so that a packet is built in registers and stored once.
type message []byte

func (m message) uint(field protowire.Number, v uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), v)
}

// low is uint for a field below 16, whose tag is one byte. It is inlined, and
// protowire's calls are not, which BenchmarkSlice shows.
func (m message) low(field protowire.Number, v uint64) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), v)
}

// openLow is the same for open.
func (m message) openLow(field protowire.Number) (message, int) {
	m = append(m, byte(field<<3)|byte(protowire.BytesType), 0)
	return m, len(m)
}

func (m message) fixed(field protowire.Number, v uint64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), v)
}

func (m message) text(field protowire.Number, s string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), s)
}

// open begins a nested message, and returns where its content starts, for close.
func (m message) open(field protowire.Number) (message, int) {
	m = append(protowire.AppendTag(m, field, protowire.BytesType), 0)
	return m, len(m)
}

// close fills in a nested message's length, for which open left one byte.
func (m message) close(start int) message {
	if len(m)-start < 0x80 {
		return m.closeShort(start)
	}
	return slices.Replace(m, start-1, start, protowire.AppendVarint(nil, uint64(len(m)-start))...)
}

// closeShort is close for a message that cannot reach 128 bytes.
func (m message) closeShort(start int) message {
	m[start-1] = byte(len(m) - start)
	return m
}
