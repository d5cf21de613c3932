package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/goscope/goscope/internal/format/recording"
)

var errMayHoldArgs = errors.New("it cannot be read, and may hold the program's arguments; -keep-args includes it")

// lostManifest stands in for a manifest that cannot be read. It cannot be read either, so gates judge the zip as they
// do the folder, and not as bare files.
const lostManifest = "goscope left this manifest out, because it could not be read.\n"

// open returns a file as it goes into a plain zip.
func (f folder) open(entry recording.Entry) (io.ReadCloser, error) {
	switch isManifest := entry.Name == recording.ManifestFile; {
	case f.KeepArgs:
	case entry.Name == recording.NextManifestFile, isManifest && f.Manifest == nil:
		return nil, errMayHoldArgs
	case isManifest && len(f.Command()) < len(f.Manifest.Command):
		return withCommand(entry, f.Command())
	}
	return entry.Open()
}

// withCommand edits a manifest as plain JSON, which keeps the fields that this release does not know.
func withCommand(manifest recording.Entry, command []string) (io.ReadCloser, error) {
	in, err := manifest.Open()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	fields := map[string]any{}
	decoder := json.NewDecoder(in)
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil || fields == nil {
		return nil, errMayHoldArgs
	}
	maps.DeleteFunc(fields, func(name string, _ any) bool { return strings.EqualFold(name, "command") })
	fields["command"] = command
	data, err := json.MarshalIndent(fields, "", "  ")
	return io.NopCloser(bytes.NewReader(append(data, '\n'))), err
}
