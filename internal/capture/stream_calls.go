package capture

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/format/recording"
)

// Call implements rawprofile.Sink. Calls are written with the sums that name their functions.
func (s *stream) Call(call calls.Call) { s.kept = call.Append(s.kept) }

// Sums implements rawprofile.Sink.
func (s *stream) Sums(sums *calls.Sums) {
	kept, end := s.kept, time.Now()
	s.kept = nil
	s.jobs <- func() error {
		data, _ := json.Marshal(sums) // texts and whole numbers always can be
		entry := recording.FileEntry{
			Name: recording.CallsFile, Kind: recording.KindCalls,
			Aggregation: recording.Delta, Start: end.Add(-sums.Duration), End: end,
		}
		if err := s.files.Put(entry, append(data, '\n')); err != nil {
			return err
		}
		entry.Name, entry.Kind = recording.KeptCallsFile, recording.KindKeptCalls
		return s.appendKept(entry, kept)
	}
}

func (s *stream) appendKept(entry recording.FileEntry, data []byte) error {
	file, err := os.OpenFile(filepath.Join(s.dir, entry.Name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, recording.FileMode)
	if err != nil {
		return err
	}
	if s.keptBytes == 0 {
		data = append([]byte(calls.Header), data...)
	}
	n, err := file.Write(data)
	s.keptBytes += int64(n)
	entry.Bytes = s.keptBytes
	s.files.List(entry)
	return errors.Join(err, file.Close())
}
