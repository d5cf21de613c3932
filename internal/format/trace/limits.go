package trace

import "time"

// Limits of the format itself.
const (
	maxBatchSize  = 64 << 10
	maxStringSize = 1 << 10
	// MaxFrames is the depth at which the runtime cuts a stack short.
	MaxFrames = 128
	// SurelyWhole is a depth up to which no stack lacks its bottom, although some frames have been left out.
	SurelyWhole = MaxFrames * 3 / 4
)

// Limits of this reader, far above what programs produce. They keep a damaged
// file from costing unbounded time or memory; docs/reference/inputs.md lists them.
const (
	day  = 24 * time.Hour
	year = 365 * day

	maxDuration   = 30 * day
	maxSummedTime = 100 * year
	maxProcs      = 1 << 14
	maxStacks     = 1 << 22

	// Per generation.
	maxBatches    = 1 << 20
	maxThreads    = 1 << 17
	maxHeldEvents = 1 << 23
	maxTableBytes = 512 << 20

	maxStrayText = 64 << 20

	// Formats before 1.22 can only be ordered with the whole file in memory.
	maxLegacySize = 256 << 20

	// MaxNames bounds the names of tasks, regions and log categories, which
	// some programs make up anew for each request.
	MaxNames = 10_000
	// maxNamesWithPauses leaves room for the runtime's reasons to stop the world.
	maxNamesWithPauses = MaxNames + 100
)
