package calls

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// Header begins the file calls.bin, which docs/reference/recording-format.md describes.
const Header = "goscope calls 1\n"

// Call is one that took long enough to be kept. Its times are the clock's, so they include the probes.
type Call struct {
	Goroutine       uint64
	Function, Depth uint32
	Start, End      int64
	Incomplete      bool
}

// Append encodes the call for calls.bin.
func (c Call) Append(data []byte) []byte {
	var incomplete uint64
	if c.Incomplete {
		incomplete = 1
	}
	for _, n := range [...]uint64{
		c.Goroutine, uint64(c.Function), uint64(c.Depth)<<1 | incomplete, uint64(c.Start), uint64(c.End - c.Start),
	} {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

const (
	// MostLevels is how deep a chart goes.
	MostLevels = 64
	// mostKept is more than the recorder keeps in a year.
	mostKept = 16 << 20
)

// Chart has each goroutine's calls by depth, in order of time.
type Chart map[uint64][][]Call

// Kept reads calls.bin in the file's order. One that is cut short is no error.
func Kept(r io.Reader) (iter.Seq2[Call, error], error) {
	in, header := bufio.NewReader(r), make([]byte, len(Header))
	if _, err := io.ReadFull(in, header); err != nil || string(header) != Header {
		return nil, errors.New("it is not a list of calls")
	}
	return func(yield func(Call, error) bool) {
		call, err := readCall(in)
		for err == nil && yield(call, nil) {
			call, err = readCall(in)
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			yield(Call{}, fmt.Errorf("it is damaged: %w", err))
		}
	}, nil
}

// ParseChart reads all of calls.bin.
func ParseChart(r io.Reader) (*Chart, error) {
	kept, err := Kept(r)
	if err != nil {
		return nil, err
	}
	chart, count := Chart{}, 0
	for call, err := range kept {
		if err != nil {
			return nil, err
		}
		count++
		if count > mostKept {
			return nil, fmt.Errorf("it has more than %d calls", mostKept)
		}
		if call.Depth < MostLevels {
			levels := chart[call.Goroutine]
			levels = append(levels, make([][]Call, max(0, int(call.Depth)+1-len(levels)))...)
			levels[call.Depth], chart[call.Goroutine] = append(levels[call.Depth], call), levels
		}
	}
	chart.sort()
	return &chart, nil
}

func readCall(in io.ByteReader) (call Call, err error) {
	var n [5]uint64
	for i := 0; i < len(n) && err == nil; i++ {
		n[i], err = binary.ReadUvarint(in)
	}
	return Call{n[0], uint32(n[1]), uint32(n[2] >> 1), int64(n[3]), int64(n[3] + n[4]), n[2]&1 != 0}, err
}

func (c Chart) sort() {
	for _, levels := range c {
		for _, level := range levels {
			slices.SortFunc(level, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
		}
	}
}

// Bar is a call, or several that are each narrower than a pixel.
type Bar struct {
	Call
	Count int
	Mixed bool // they are of more than one function
}

// Bars returns what shows of a goroutine's calls between two times, at some nanoseconds per pixel.
func (c Chart) Bars(goroutine uint64, from, to, pixel int64) (bars []Bar) {
	for _, level := range c[goroutine] {
		first, _ := slices.BinarySearchFunc(level, from, func(call Call, t int64) int {
			return cmp.Compare(call.End, t)
		})
		var open *Bar // the last bar, while it may take more calls
		for _, call := range level[first:] {
			if call.Start >= to {
				break
			}
			narrow := call.End-call.Start < pixel
			if narrow && open != nil && call.Start-open.End < pixel {
				open.End, open.Count, open.Mixed = call.End, open.Count+1, open.Mixed || call.Function != open.Function
				continue
			}
			bars, open = append(bars, Bar{Call: call, Count: 1}), nil
			if narrow {
				open = &bars[len(bars)-1]
			}
		}
	}
	return bars
}
