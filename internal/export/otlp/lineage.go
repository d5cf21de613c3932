package otlp

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"

	"github.com/goscope/goscope/internal/analysis/stream"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
)

const (
	// mostEvents on a span is the default of OpenTelemetry's SDKs.
	mostEvents = 128
	// endedTasksKept bounds what is remembered for the sake of children that begin after their parent's end.
	endedTasksKept = 100_000
	// sampledCategory is that of a log which says "false" after the ids of a span that the program's sampler dropped.
	sampledCategory = "otel.sampled"
)

type (
	traceID = [16]byte
	spanID  = [8]byte
)

// unsampled is no valid id. Children inherit it as they would any other.
var unsampled traceID

// node is a task or a region as a part of a distributed trace.
type node struct {
	trace      traceID // unsampled if it is not to be sent
	id, parent spanID

	logs        []tasks.LogEntry
	droppedLogs uint32
	// settled says that trace is final, as a child has it already or a real span gave it.
	settled bool
	// link is the real span of a task that named it too late to join its trace.
	link *tasks.SpanIDs
}

// lineage gives tasks and regions their ids and parents. It is an tasks.Nesting.
type lineage struct {
	ids     cipher.Block
	block   [aes.BlockSize]byte
	tasks   map[trace.TaskID]*node
	regions map[tasks.RegionID]*node
	// ended has two generations of the tasks whose trace cannot be derived from their own id.
	ended        [2]map[trace.TaskID]traceID
	olderRegions uint64
	strayLogs    int64
}

// newLineage takes a trace's fingerprint, so that ids depend on nothing but the trace.
func newLineage(fingerprint []byte) *lineage {
	key := sha256.Sum256(fingerprint)
	ids, _ := aes.NewCipher(key[:16]) // it has a valid size
	return &lineage{
		ids: ids, tasks: map[trace.TaskID]*node{}, regions: map[tasks.RegionID]*node{},
		ended: [2]map[trace.TaskID]traceID{{}, {}},
	}
}

// The things that are numbered separately.
const (
	ofTask byte = iota
	ofRegion
	ofOlderRegion
)

// root returns a node at the top of a trace of its own. The cipher serves as a
// fast hash: samplers and stores expect ids to look random.
func (l *lineage) root(of byte, number uint64) node {
	derive := func(part byte) [aes.BlockSize]byte {
		l.block = [aes.BlockSize]byte{8: of, 9: part}
		binary.LittleEndian.PutUint64(l.block[:], number)
		l.ids.Encrypt(l.block[:], l.block[:])
		return l.block
	}
	id := derive(1)
	return node{trace: derive(0), id: spanID(id[:])}
}

// placeInTask makes n a child of a task, which may have ended, or be older than the trace.
func (l *lineage) placeInTask(n *node, task trace.TaskID) {
	if task == trace.NoTask {
		return
	}
	if parent := l.tasks[task]; parent != nil {
		n.trace, n.parent, parent.settled = parent.trace, parent.id, true
		return
	}
	parent := l.root(ofTask, uint64(task))
	n.trace, n.parent = parent.trace, parent.id
	for _, ended := range l.ended {
		if id, ok := ended[task]; ok {
			n.trace = id
		}
	}
}

func (l *lineage) BeginTask(task, parent trace.TaskID) {
	n := l.root(ofTask, uint64(task))
	l.placeInTask(&n, parent)
	l.tasks[task] = &n
}

func (l *lineage) BeginRegion(region, within tasks.RegionID, task trace.TaskID) {
	n := l.root(ofRegion, uint64(region))
	if outer := l.regions[within]; outer != nil {
		n.trace, n.parent = outer.trace, outer.id
	} else {
		l.placeInTask(&n, task)
	}
	l.regions[region] = &n
}

func (l *lineage) Log(log tasks.LogEntry, within tasks.RegionID, span tasks.SpanIDs) {
	n := l.tasks[log.Task]
	if n != nil && span.Trace != (traceID{}) && span.Span != (spanID{}) {
		if n.settled {
			n.link = new(span)
		} else { // the real span is in the backend already, so this one goes under it
			n.trace, n.parent, n.settled = span.Trace, span.Span, true
		}
		return
	}
	if n != nil && log.Category == sampledCategory && log.Message == "false" {
		n.trace = unsampled
		return
	}
	if n == nil {
		n = l.regions[within]
	}
	switch {
	case n == nil:
		l.strayLogs++
	case len(n.logs) == mostEvents:
		n.droppedLogs++
	default:
		n.logs = append(n.logs, log)
	}
}

// close forgets a task or region, and returns its node.
func (l *lineage) close(c *stream.Closed) *node {
	switch n := l.tasks[c.Task]; {
	case c.Region != 0:
		n = l.regions[c.Region]
		delete(l.regions, c.Region)
		return n
	case !c.IsTask:
		l.olderRegions++
		n = new(l.root(ofOlderRegion, l.olderRegions))
		l.placeInTask(n, c.Task)
		return n
	case n == nil:
		return new(l.root(ofTask, uint64(c.Task)))
	default:
		delete(l.tasks, c.Task)
		if n.parent != (spanID{}) {
			l.remember(c.Task, n.trace)
		}
		return n
	}
}

func (l *lineage) remember(task trace.TaskID, id traceID) {
	if len(l.ended[1]) == endedTasksKept {
		l.ended[0], l.ended[1] = l.ended[1], l.ended[0]
		clear(l.ended[1])
	}
	l.ended[1][task] = id
}
