package recording

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/goscope/goscope/internal/format/profile"
)

// folderOf presents a process's files under the names that a recorder would have given them.
func (b *bundle) folderOf(p *process) fs.FS {
	if !slices.ContainsFunc(p.members, func(m *member) bool { return !m.isOwnIn(p.home) }) {
		if folder, err := fs.Sub(b.files, p.home); err == nil {
			manifest := path.Join(p.home, ManifestFile)
			b.leftOut = slices.DeleteFunc(b.leftOut, func(o omission) bool { return o.name == manifest })
			return folder
		}
	}
	folder := newFileMap()
	add := func(name string, m *member) { folder.add(name, func() (fs.File, error) { return b.open(m) }) }
	for kind, name := range map[FileKind]string{
		KindTrace: TraceFile, KindMetrics: MetricsFile, KindPerf: PerfTextFile,
		KindCalls: CallsFile, KindKeptCalls: KeptCallsFile, KindHolders: HoldersFile,
	} {
		if members := p.ofKind(kind); len(members) > 0 {
			last := members[len(members)-1]
			add(name, last)
			b.keep(members, "a recording takes the last of its kind", func(m *member) bool { return m == last })
		}
	}
	for _, kind := range ProfileKinds {
		members := b.profilesOf(p, kind)
		for i, m := range members {
			name := PeriodicFile(kind, i+1)
			if len(members) == 1 {
				name = ProfileFile(kind)
			}
			add(name, m)
		}
	}
	dumps := b.dumpsOf(p)
	for i, m := range dumps {
		name := earlierDumpFile(i + 1)
		if i == len(dumps)-1 {
			name = DumpFile
		}
		add(name, m)
	}
	return folder
}

func (m *member) isOwnIn(home string) bool {
	return m.isOwn && m.name == path.Join(home, ownName(m.name))
}

// keep returns the members that pass a test, and notes why the others are left out.
func (b *bundle) keep(members []*member, whyNot string, test func(*member) bool) (kept []*member) {
	for _, m := range members {
		if test(m) {
			kept = append(kept, m)
		} else {
			b.leftOut = append(b.leftOut, omission{name: m.name, why: whyNot})
		}
	}
	return kept
}

func (b *bundle) profilesOf(p *process, kind FileKind) []*member {
	members := p.ofKind(kind)
	if len(members) < 2 {
		return members
	}
	// Those that do not say when they were taken come first.
	isDated := func(m *member) bool { return !m.time.IsZero() }
	if isDated(members[len(members)-1]) {
		members = b.keep(members, fmt.Sprintf("it has no time, as the other %s profiles have", kind), isDated)
	}
	isWhole := func(m *member) bool { return m.duration == 0 }
	if kind != KindCPU && slices.ContainsFunc(members, isWhole) {
		members = b.keep(members, "it is a difference, and another profile has the whole", isWhole)
	}
	last := new(member)
	return b.keep(members, "another CPU profile covers its time", func(m *member) bool {
		if kind == KindCPU && m.overlaps(last) {
			return false
		}
		last = m
		return true
	})
}

// How much a dump says.
const (
	little  = iota // it has one goroutine, as a panic in a log does, or only those that leaked
	counted        // it is a profile with debug=1
	full
)

func (m *member) detail() int {
	switch {
	case m.dump == nil || m.dump.Goroutines < 2 || m.dump.Type == profile.Leak:
		return little
	case m.dump.HasTracebacks():
		return full
	}
	return counted
}

func (b *bundle) dumpsOf(p *process) []*member {
	dumps, best := p.ofKind(KindDump), little
	if len(p.ofKind(KindGoroutine)) > 0 {
		best = counted
	}
	for _, m := range dumps {
		best = max(best, m.detail())
	}
	dumps = b.keep(dumps, "another file has a fuller dump", func(m *member) bool { return m.detail() == best })
	return b.keep(dumps, "it is no earlier dump of the same process", func(m *member) bool {
		last := dumps[len(dumps)-1]
		return m == last || m.dump != nil && last.dump != nil && last.dump.Follows(m.dump)
	})
}
