package verdict

import "time"

// What the ranker shows, and in which order.
const (
	// worthShowing is the least share of the subject's time that a fix must save.
	worthShowing = 0.15
	// A smaller saving is not noticed, whatever its share.
	noticeableWall    = 50 * time.Millisecond
	noticeableLatency = 30 * time.Millisecond
	// A server's requests are many, so a smaller cost counts if each of them has it. One that shows in
	// what they do, such as a connection for each, cannot be the machine's noise, and counts sooner still.
	noticeableInEach  = 3 * time.Millisecond
	noticeableByShape = time.Millisecond
	// goodCure is the share from which a known cure ranks before any hot spot.
	goodCure = 0.25
	// From these on a finding's severity is high.
	severeShare   = 0.3
	severeLatency = 100 * time.Millisecond
)

// What the words mean with which detectors tell one mechanism from another.
const (
	// most is the share of a thing that speaks for all of it.
	most = 0.5
	// nearlyAll leaves only a start and an end.
	nearlyAll = 0.9
	// goodPart is a share that is no longer a side issue.
	goodPart = 0.25
	// minorShare is the least that a sentence names.
	minorShare = 0.1
	// negligible is a share that is not worth a line of its own.
	negligible = 0.01
	// often is how many times a thing happens before it is the program's habit, and no accident.
	often = 8
	// slowAnswer is the usual time from which a call is slow, and no longer just the work that it is.
	slowAnswer = 100 * time.Millisecond
	// quickSyscall is the longest that a system call takes when it waits for nothing.
	quickSyscall = 200 * time.Microsecond
	// smallSyscall is the longest that one takes when it also copies little.
	smallSyscall = 50 * time.Microsecond
	// crowd is how many goroutines at one task show that somebody has
	// already spread it out, to a limit of their choice.
	crowd = 4.5
	// several is a mean number of goroutines that rounds to more than one.
	several = 1.5
	// mostPlaces is how many places one detector proposes.
	mostPlaces = 3
)

// Leaks, growth and hangs take no time from the subject, so they have tests of their own.
const (
	fewestLeaked = 15
	leastGrowth  = 24 << 20 // bytes
	// stuckAfter is how long a lock may stay taken.
	stuckAfter = 2 * time.Second
)
