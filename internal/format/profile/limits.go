package profile

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/goscope/goscope/internal/base/units"
)

// The limits on a file. A few bytes can stand for a whole sample, or for a
// location of many frames, so its size alone does not bound its cost.
const (
	MaxBytes   = 128 << 20 // once expanded
	maxEntries = 4 << 20   // samples, their labels, locations, their lines, functions and strings
	maxFrames  = 16 << 20  // in all stacks together
)

var (
	errTooManyEntries = fmt.Errorf("it has more than the limit of %s entries for a profile", units.Count(maxEntries))
	errTooManyFrames  = fmt.Errorf("it has more than the limit of %s frames for a profile", units.Count(maxFrames))
)

// The numbers of some fields in profile.proto.
const (
	sampleField, stackField, valuesField, labelField = 2, 1, 2, 3
	locationField, lineField                         = 4, 4
	commentsField                                    = 13
)

// checkSize counts what a message holds before the decoder spends memory on it.
func checkSize(data []byte) error {
	var entries, frames, numbers int
	add := func(count *int, n int) error {
		*count += n
		switch {
		case frames > maxFrames:
			return errTooManyFrames
		case entries > maxEntries || numbers > 4*maxEntries:
			return errTooManyEntries
		}
		return nil
	}
	return eachField(data, func(outer protowire.Number, content []byte) error {
		if err := add(&entries, 1); err != nil {
			return err
		}
		if outer == commentsField {
			return add(&entries, varints(content))
		} else if outer != sampleField && outer != locationField {
			return nil
		}
		return eachField(content, func(inner protowire.Number, content []byte) error {
			switch [2]protowire.Number{outer, inner} {
			case [2]protowire.Number{sampleField, stackField}:
				return add(&frames, varints(content))
			case [2]protowire.Number{sampleField, valuesField}:
				return add(&numbers, varints(content))
			case [2]protowire.Number{sampleField, labelField}, [2]protowire.Number{locationField, lineField}:
				return add(&entries, 1)
			}
			return nil
		})
	})
}

// eachField gives no content for a field that is a single number.
func eachField(message []byte, visit func(number protowire.Number, content []byte) error) error {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return ErrNotProfile
		}
		var content []byte
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(message)
			content, _ = protowire.ConsumeBytes(message[tag:])
		}
		if err := visit(number, content); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

// varints counts the numbers in a repeated field's content.
func varints(packed []byte) (count int) {
	for _, b := range packed {
		if b < 0x80 {
			count++
		}
	}
	return max(1, count)
}
