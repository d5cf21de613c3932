package profile

import (
	"regexp"
	"slices"
	"strconv"

	pprof "github.com/google/pprof/profile"
)

var (
	textHeader = regexp.MustCompile(`^(heap profile: |--- contention:|--- mutex:)`)
	textPeriod = regexp.MustCompile(`(?m)^sampling period=\d+`)
	textFrame  = regexp.MustCompile(`(?m)^#\s+0x([0-9a-f]+)\s+(.+)\+0x[0-9a-f]+\s+(.+):(\d+)\s*$`)
)

// IsText reports whether data begins as a heap, block or mutex profile does with debug=1.
func IsText(head []byte) bool { return textHeader.Match(head) }

// parseText adds the names, which that format has in comments and pprof's parser skips.
func parseText(text []byte) (*pprof.Profile, error) {
	// The runtime has scaled a mutex profile by its period, and pprof's parser would do so again.
	data, err := pprof.ParseData(textPeriod.ReplaceAll(text, []byte("sampling period=1")))
	if err != nil {
		return nil, ErrNotProfile
	}
	unnamed := map[uint64]*pprof.Location{}
	for _, location := range data.Location {
		unnamed[location.Address] = location
	}
	functions := map[[2]string]*pprof.Function{}
	for _, match := range textFrame.FindAllSubmatch(text, -1) {
		// A number out of range leaves its frame as an address.
		address, _ := strconv.ParseUint(string(match[1]), 16, 64)
		line, _ := strconv.ParseInt(string(match[4]), 10, 64)
		if location := unnamed[address]; location != nil {
			function := functionIn(data, functions, string(match[2]), string(match[3]))
			location.Line = []pprof.Line{{Function: function, Line: line}}
			delete(unnamed, address)
		}
	}
	// The comments leave out the runtime's frames at either end of a stack.
	for _, s := range data.Sample {
		named := slices.DeleteFunc(slices.Clone(s.Location), func(l *pprof.Location) bool { return len(l.Line) == 0 })
		if len(named) > 0 {
			s.Location = named
		}
	}
	return data, nil
}

// Footer is the part of runtime.MemStats that says how old a heap profile's figures are.
type Footer struct{ HeapAlloc, NumGC int64 }

var textFooter = regexp.MustCompile(`(?s)\n# HeapAlloc = (\d{1,18})\s(?:.*\n# NumGC = (\d{1,18}))?`)

func footerOf(text []byte) *Footer {
	match := textFooter.FindSubmatch(text)
	if match == nil {
		return nil
	}
	f := &Footer{NumGC: -1} // if it is cut off
	f.HeapAlloc, _ = strconv.ParseInt(string(match[1]), 10, 64)
	if match[2] != nil {
		f.NumGC, _ = strconv.ParseInt(string(match[2]), 10, 64)
	}
	return f
}
