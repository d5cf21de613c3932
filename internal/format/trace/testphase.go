package trace

// firstTest is the lowest id of the tasks that goscope's recorder begins for package testing.
const firstTest TaskID = FirstRequest / 2

// TestPhase says which stretch of a test or a benchmark a task is. The recorder puts it in the id's lowest bits.
type TestPhase uint8

// The phases. A test's time is cut where it waits for its turn, and a benchmark's wherever its timer stops.
const (
	NoTest TestPhase = iota
	TestBegins
	TestHasItsTurn // after t.Parallel
	TestCleansUp   // after its parallel subtests
	TimerBegins
	TimerIsReset // what was timed before does not count
	TimerGoesOn
)

// TestPhase returns NoTest for the program's own tasks, and for requests.
func (id TaskID) TestPhase() TestPhase {
	const phases = 8
	if id < firstTest || id >= FirstRequest {
		return NoTest
	}
	return TestPhase(id % phases)
}

// OfBenchmark reports whether it is a phase of a timer.
func (p TestPhase) OfBenchmark() bool { return p >= TimerBegins }
