package perfetto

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
