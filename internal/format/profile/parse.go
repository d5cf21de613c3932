package profile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/base/plaintext"
)

var (
	// ErrNotProfile says that some data is not in pprof's format at all, or is damaged.
	ErrNotProfile = errors.New("it is not a pprof profile, or it is damaged")
	// ErrEmpty says that there is no data.
	ErrEmpty = errors.New("the file is empty")
)

// Parse reads a pprof file, gzipped or not, or the text that Go's heap, block and mutex profiles have with debug=1.
func Parse(r io.Reader) (*File, error) {
	in := bufio.NewReader(r)
	var content io.Reader = in
	var data []byte
	var err error
	if magic, _ := in.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		content, err = gzip.NewReader(in)
	}
	if err == nil {
		data, err = readLimited(content)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the compressed data is cut short")
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, ErrEmpty
	}
	parse := parseProtobuf
	if IsText(data) {
		parse = parseText
	}
	parsed, err := parse(data)
	if err != nil {
		return nil, err
	}
	addCPUTime(parsed)
	if err := check(parsed); err != nil {
		return nil, err
	}
	toNanoseconds(parsed)
	file := newFile(parsed)
	if IsText(data) {
		file.Footer = footerOf(data)
	}
	return file, nil
}

// toNanoseconds converts the times of other tools to the unit of Go's own profiles.
func toNanoseconds(data *pprof.Profile) {
	if t := data.PeriodType; t != nil && timeUnits[t.Unit] > 1 {
		data.Period = min(max(data.Period, 0), 1<<32) * int64(timeUnits[t.Unit])
		data.PeriodType = &pprof.ValueType{Type: t.Type, Unit: nanoseconds}
	}
	for i, t := range data.SampleType {
		if scale := int64(timeUnits[t.Unit]); scale > 1 {
			data.SampleType[i] = &pprof.ValueType{Type: t.Type, Unit: nanoseconds}
			for _, s := range data.Sample {
				s.Value[i] *= scale
			}
		}
	}
}

// addCPUTime completes the CPU profiles of tools that only count samples.
func addCPUTime(data *pprof.Profile) {
	const longest = 1 << 30 // so that no product overflows
	t := data.PeriodType
	if t == nil || t.Type != "cpu" || data.Period <= 0 || data.Period > longest || len(data.SampleType) != 1 ||
		data.SampleType[0].Type != "samples" {
		return
	}
	data.SampleType = append(data.SampleType, data.PeriodType)
	for _, s := range data.Sample {
		if len(s.Value) == 1 && max(s.Value[0], -s.Value[0]) <= longest {
			s.Value = append(s.Value, s.Value[0]*data.Period)
		}
	}
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for a profile, once expanded", MaxBytes>>20)
	}
	return data, err
}

func parseProtobuf(data []byte) (*pprof.Profile, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	parsed, err := pprof.ParseUncompressed(data)
	if err != nil {
		return nil, ErrNotProfile
	}
	return parsed, nil
}

func check(data *pprof.Profile) error {
	if len(data.SampleType) == 0 {
		return ErrNotProfile
	}
	if err := data.CheckValid(); err != nil {
		return fmt.Errorf("the profile is damaged: %s", plaintext.Clean(err.Error()))
	}
	frames, totals := 0, make([]float64, len(data.SampleType))
	for _, s := range data.Sample {
		for _, location := range s.Location {
			frames += max(1, len(location.Line))
		}
		for i, v := range s.Value {
			totals[i] += max(float64(v), -float64(v)) * float64(max(1, timeUnits[data.SampleType[i].Unit]))
			if totals[i] > 1<<62 {
				return errors.New("the profile is damaged: its values are too large to add up")
			}
		}
	}
	if frames > maxFrames {
		return errTooManyFrames
	}
	return nil
}
