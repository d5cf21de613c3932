// Package rawprofile turns what the injected recorder sends into profiles and
// readings of metrics.
//
// The stream is a series of records, each a letter and its fields. A number is
// a varint, a text is its length and bytes, and a list is its length and items.
//
//	F  an address; then for each function there: its own address, name, file, line and first line; then 0
//	S  a kind of profile, a list of values, a list of addresses, a list of label keys and values
//	E  a kind of profile, which is now whole; the time; its rate
//	P  a kind of profile, and a file of runtime/pprof, from a recorder that calls public functions
//	M  the time, /proc/self/stat, and a list of metrics: a name, a kind, and a value or a histogram
//	T  ticks, and the monotonic clock at that instant
//	K  a kept call: its goroutine, function and depth, its start and duration in ticks, and whether it returned
//	C  the sums of all calls so far, by function and by node of the call tree
//	H  an image of the heap begins: its cause, the time, /proc/self/stat, the addresses of the module and of its
//	   types, the live heap at the last GC cycle, and the rate of the heap profile
//
// Up to the image's end come F, S of the kind "holders", and these. Their lists have no length, and end in 0.
//
//	R  a region: its address and size, its objects' size, header and type, and a list of words. Each is twice its
//	   distance from the last, plus 1 for a pointer, and then six bytes
//	I  an itab and its type
//	N  a pointer that a finalizer or a cleanup holds
//	D  an object of the scheduler
//	G  the id of the goroutine whose stack the last region is
//	A  its next frame: the instruction, the top, a list of deferred closures, one of the addresses of live pointers,
//	   and one of stack objects, each an address, a size and such a list
//	Z  the end: /proc/self/stat, and the length of the pause
package rawprofile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// Sink takes what a stream holds, as soon as each piece is whole.
type Sink interface {
	Profile(kind recording.FileKind, file *profile.File)
	Reading(metrics.Reading)
	Call(calls.Call)
	Sums(*calls.Sums)
	// Heap calls read, which takes as long as the program is stopped, and returns nil if the image is cut short.
	Heap(read func() *Heap)
}

type decoder struct {
	in      *bufio.Reader
	err     error
	frames  map[uint64][]frame
	pending map[recording.FileKind]*tally
	// firstLines is by function and file. A build with -pgo needs them.
	firstLines map[[2]string]int64
	// cpuSince is when the CPU profile under way began.
	cpuSince time.Time
	clock    clock
	// pausedCPU is the CPU time that a snapshot took, which later readings leave out.
	pausedCPU time.Duration
}

// Read decodes the stream of a program that started at some time. One that is cut short is no error.
func Read(r io.Reader, start time.Time, sink Sink) error {
	d := &decoder{
		in: bufio.NewReaderSize(r, 64<<10), cpuSince: start,
		frames: map[uint64][]frame{}, pending: map[recording.FileKind]*tally{}, firstLines: map[[2]string]int64{},
	}
	for d.err == nil {
		switch record := d.number(); {
		case d.err != nil:
		case record == 'F':
			d.readFrames()
		case record == 'S':
			d.readSample()
		case record == 'E':
			if kind, at, rate := recording.FileKind(d.text()), d.time(), d.number(); d.isProfile(kind) {
				sink.Profile(kind, d.finish(kind, at, rate))
			}
		case record == 'P':
			if kind, file := d.readFile(); d.err == nil {
				sink.Profile(kind, file)
			}
		case record == 'M':
			if reading := d.readMetrics(); d.err == nil {
				sink.Reading(reading)
			}
		case record == 'H':
			sink.Heap(d.readHeap)
		case record == 'T':
			d.readClock()
		case record == 'K' && len(d.clock) > 1:
			if call := d.readCall(); d.err == nil {
				sink.Call(call)
			}
		case record == 'C' && len(d.clock) > 1:
			if sums := d.readSums(); d.err == nil {
				sink.Sums(sums)
			}
		default:
			d.err = fmt.Errorf("the recorder sent the unknown record %d", record)
		}
	}
	if errors.Is(d.err, io.EOF) || errors.Is(d.err, io.ErrUnexpectedEOF) {
		return nil
	}
	return d.err
}

// number, like the other readers, returns zero once there is an error.
func (d *decoder) number() (n uint64) {
	if d.err == nil {
		n, d.err = binary.ReadUvarint(d.in)
	}
	return n
}

func (d *decoder) length() int {
	const most = 64 << 20
	n := d.number()
	if n > most && d.err == nil {
		d.err = fmt.Errorf("the recorder sent a length of %d", n)
	}
	if d.err != nil {
		return 0
	}
	return int(n)
}

func (d *decoder) numbers(count int) []uint64 {
	list := make([]uint64, count)
	for i := range list {
		list[i] = d.number()
	}
	return list
}

func (d *decoder) text() string {
	text := make([]byte, d.length())
	if d.err == nil {
		_, d.err = io.ReadFull(d.in, text)
	}
	return string(text)
}

func (d *decoder) time() time.Time { return time.Unix(0, int64(d.number())) }
