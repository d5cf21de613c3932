package trace

// wireType is the first byte of an entry in a trace file of format 1.22 or later.
type wireType uint8

const (
	wireBatch wireType = iota + 1
	wireStacks
	wireStack
	wireStrings
	wireString
	wireCPUSamples
	wireCPUSample
	wireFrequency
	wireProcsChange
	wireProcStart
	wireProcStop
	wireProcSteal
	wireProcStatus
	wireGoCreate
	wireGoCreateSyscall
	wireGoStart
	wireGoDestroy
	wireGoDestroySyscall
	wireGoStop
	wireGoBlock
	wireGoUnblock
	wireGoSyscallBegin
	wireGoSyscallEnd
	wireGoSyscallEndBlocked
	wireGoStatus
	wireSTWBegin
	wireSTWEnd
	wireGCActive
	wireGCBegin
	wireGCEnd
	wireSweepActive
	wireSweepBegin
	wireSweepEnd
	wireAssistActive
	wireAssistBegin
	wireAssistEnd
	wireHeapAlloc
	wireHeapGoal
	wireGoLabel
	wireTaskBegin
	wireTaskEnd
	wireRegionBegin
	wireRegionEnd
	wireLog
	wireGoSwitch
	wireGoSwitchDestroy
	wireGoCreateBlocked
	wireGoStatusStack
	wireExperimentalBatch
	wireSync
	wireClockSnapshot
	wireEndOfGeneration

	// The events of GODEBUG=traceallocfree=1 start here. They are decoded and dropped.
	wireAllocFree wireType = 128
)

// Version is a trace format, named by the Go release that introduced it: 26 is go 1.26.
type Version int

const (
	go122 Version = 22
	go123 Version = 23
	go125 Version = 25
	go126 Version = 26
)

type wireSpec struct {
	since Version
	args  []string // the varints after the type byte and the time delta
}

// timedEvents describes the entries of a thread's batch.
var timedEvents = map[wireType]wireSpec{
	wireProcsChange:         {go122, []string{"procs", "stack"}},
	wireProcStart:           {go122, []string{"p", "p seq"}},
	wireProcStop:            {go122, nil},
	wireProcSteal:           {go122, []string{"p", "p seq", "thread"}},
	wireProcStatus:          {go122, []string{"p", "status"}},
	wireGoCreate:            {go122, []string{"g", "entry stack", "stack"}},
	wireGoCreateSyscall:     {go122, []string{"g"}},
	wireGoStart:             {go122, []string{"g", "g seq"}},
	wireGoDestroy:           {go122, nil},
	wireGoDestroySyscall:    {go122, nil},
	wireGoStop:              {go122, []string{"reason", "stack"}},
	wireGoBlock:             {go122, []string{"reason", "stack"}},
	wireGoUnblock:           {go122, []string{"g", "g seq", "stack"}},
	wireGoSyscallBegin:      {go122, []string{"p seq", "stack"}},
	wireGoSyscallEnd:        {go122, nil},
	wireGoSyscallEndBlocked: {go122, nil},
	wireGoStatus:            {go122, []string{"g", "thread", "status"}},
	wireSTWBegin:            {go122, []string{"reason", "stack"}},
	wireSTWEnd:              {go122, nil},
	wireGCActive:            {go122, []string{"gc seq"}},
	wireGCBegin:             {go122, []string{"gc seq", "stack"}},
	wireGCEnd:               {go122, []string{"gc seq"}},
	wireSweepActive:         {go122, []string{"p"}},
	wireSweepBegin:          {go122, []string{"stack"}},
	wireSweepEnd:            {go122, []string{"swept", "reclaimed"}},
	wireAssistActive:        {go122, []string{"g"}},
	wireAssistBegin:         {go122, []string{"stack"}},
	wireAssistEnd:           {go122, nil},
	wireHeapAlloc:           {go122, []string{"bytes"}},
	wireHeapGoal:            {go122, []string{"bytes"}},
	wireGoLabel:             {go122, []string{"label"}},
	wireTaskBegin:           {go122, []string{"task", "parent", "name", "stack"}},
	wireTaskEnd:             {go122, []string{"task", "stack"}},
	wireRegionBegin:         {go122, []string{"task", "name", "stack"}},
	wireRegionEnd:           {go122, []string{"task", "name", "stack"}},
	wireLog:                 {go122, []string{"task", "category", "message", "stack"}},
	wireGoSwitch:            {go123, []string{"g", "g seq"}},
	wireGoSwitchDestroy:     {go123, []string{"g", "g seq"}},
	wireGoCreateBlocked:     {go123, []string{"g", "entry stack", "stack"}},
	wireGoStatusStack:       {go123, []string{"g", "thread", "status", "stack"}},
	wireAllocFree + 0:       {go123, []string{"span", "pages", "class"}},
	wireAllocFree + 1:       {go123, []string{"span", "pages", "class"}},
	wireAllocFree + 2:       {go123, []string{"span"}},
	wireAllocFree + 3:       {go123, []string{"object", "type"}},
	wireAllocFree + 4:       {go123, []string{"object", "type"}},
	wireAllocFree + 5:       {go123, []string{"object"}},
	wireAllocFree + 6:       {go123, []string{"stack", "order"}},
	wireAllocFree + 7:       {go123, []string{"stack", "order"}},
	wireAllocFree + 8:       {go123, []string{"stack"}},
}

// varintCounts holds, for each type byte, the number of varints that follow it
// in a timed event, or 0 if there is no such event.
type varintCounts [256]uint8

func (v Version) varintCounts() *varintCounts {
	var counts varintCounts
	for typ, spec := range timedEvents {
		if v >= spec.since {
			counts[typ] = uint8(1 + len(spec.args))
		}
	}
	return &counts
}

// noThread marks a batch that no thread wrote.
const noThread = ^uint64(0)

// The values of a goroutine's status.
const (
	statusRunnable = iota + 1
	statusRunning
	statusSyscall
	statusWaiting
)

type procStatus uint8

const (
	procUnknown procStatus = iota
	procRunning
	procIdle
	procSyscall
	procAbandoned // in a system call, by a thread that the event does not name
)
