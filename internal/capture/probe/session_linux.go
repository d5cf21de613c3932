package probe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"github.com/cilium/ebpf/rlimit"
	"golang.org/x/sys/unix"
)

// setup is how the kernel's side is built.
type setup struct {
	openCalls, ringBytes uint32
	// oneLink attaches all sites at once, which is far quicker to undo.
	oneLink bool
}

func defaultSetup() setup {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	// Such links exist since 6.6, but at first saw only a process's first thread.
	return setup{openCalls: 1 << 17, ringBytes: 8 << 20, oneLink: major > 6 || major == 6 && minor >= 10}
}

// session is a set of probes. Only file descriptors hold them in the kernel,
// which therefore removes them however goscope ends.
type session struct {
	plan     *Plan
	pid, top int

	enabled, counters, open, finished *ebpf.Map
	reader                            *ringbuf.Reader
	links, resources                  []io.Closer

	began   time.Duration
	tallies []tally
}

func supported() error {
	if runtime.GOARCH != "amd64" {
		return fmt.Errorf("probes work only on amd64, and this is %s; try 'goscope run' or 'goscope attach'",
			runtime.GOARCH)
	}
	return nil
}

func attach(plan *Plan, pid, top int, how setup) (*session, error) {
	s := &session{plan: plan, pid: pid, top: top, tallies: make([]tally, len(plan.Funcs))}
	err := s.load(how)
	if err == nil {
		// One switch for all sites, so that no return is missed whose entry was seen.
		s.began = monotonic()
		err = s.enabled.Put(uint32(0), uint64(1))
	}
	if err == nil {
		return s, nil
	}
	s.close()
	var rejected *ebpf.VerifierError
	switch {
	case errors.Is(err, os.ErrPermission) && (!errors.As(err, &rejected) || len(rejected.Log) == 0):
		return nil, fmt.Errorf("%w: privileges are missing; run goscope with sudo, or in a container with "+
			"CAP_SYS_ADMIN", ErrRefused)
	case errors.Is(err, ebpf.ErrNotSupported), errors.Is(err, unix.ENOSYS):
		return nil, fmt.Errorf("%w: %w; they need Linux 5.15 or later, with BPF and uprobes", ErrRefused, err)
	case errors.Is(unix.Kill(pid, 0), unix.ESRCH):
		return nil, fmt.Errorf("process %d exited before it could be probed; "+
			"to see a short program, give its binary in place of -pid", pid)
	}
	return nil, fmt.Errorf("cannot probe process %d (Linux 5.15 or later is needed): %w", pid, err)
}

func (s *session) load(how setup) (err error) {
	_ = rlimit.RemoveMemlock() // where it matters and fails, so does the first map
	for m, spec := range map[**ebpf.Map]*ebpf.MapSpec{
		&s.enabled: {Type: ebpf.Array, KeySize: 4, ValueSize: 8, MaxEntries: 1},
		&s.counters: {
			Type: ebpf.Array, KeySize: 4, ValueSize: uint32(binary.Size(counters{})),
			MaxEntries: uint32(len(s.tallies)),
		},
		// Calls that never return are the oldest, and make room for new ones.
		&s.open:     {Type: ebpf.LRUHash, KeySize: keySize, ValueSize: 8, MaxEntries: how.openCalls},
		&s.finished: {Type: ebpf.RingBuf, MaxEntries: how.ringBytes},
	} {
		*m, err = ebpf.NewMap(spec)
		if err != nil {
			return err
		}
		s.resources = append(s.resources, *m)
	}
	s.reader, err = ringbuf.NewReader(s.finished)
	if err != nil {
		return err
	}
	s.resources = append(s.resources, s.reader)
	// The kernel lets only programs with a GPL-compatible licence read a process's memory.
	spec := &ebpf.ProgramSpec{
		Name: "goscope", Type: ebpf.Kprobe, License: "Dual MIT/GPL", Instructions: s.instructions(),
	}
	if how.oneLink {
		spec.AttachType = ebpf.AttachTraceUprobeMulti
	}
	program, err := ebpf.NewProgram(spec)
	if err != nil {
		return err
	}
	s.resources = append(s.resources, program)
	return s.link(program, how.oneLink)
}

func (s *session) link(program *ebpf.Program, oneLink bool) error {
	file, err := link.OpenExecutable(fmt.Sprintf("/proc/self/fd/%d", s.plan.file.Fd()))
	if err != nil {
		return err
	}
	keep := func(l link.Link, err error) error {
		if err == nil {
			s.links = append(s.links, l)
		}
		return err
	}
	all := &link.UprobeMultiOptions{PID: uint32(s.pid)}
	for _, at := range s.plan.sites() {
		if oneLink {
			all.Addresses, all.Cookies = append(all.Addresses, at.fileOffset), append(all.Cookies, at.cookie)
		} else if err := keep(file.Uprobe("goscope", program, &link.UprobeOptions{
			Address: at.fileOffset, Cookie: at.cookie, PID: s.pid,
		})); err != nil {
			return err
		}
	}
	if oneLink {
		return keep(file.UprobeMulti(nil, program, all))
	}
	return nil
}

// drain takes in the calls that have finished so far.
func (s *session) drain() error {
	var record ringbuf.Record
	s.reader.SetDeadline(time.Now())
	for range s.reader.AvailableBytes() / (recordSize + unix.BPF_RINGBUF_HDR_SZ) {
		err := s.reader.ReadInto(&record)
		if errors.Is(err, os.ErrDeadlineExceeded) { // the end of an earlier batch, reported once
			err = s.reader.ReadInto(&record)
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		field := func(slot int) time.Duration {
			return time.Duration(binary.NativeEndian.Uint64(record.RawSample[slot-slotDuration:]))
		}
		s.tallies[field(slotFunc)].add(Call{field(slotStart) - s.began, field(slotDuration)}, s.top)
	}
	return nil
}

// finish removes the probes and returns what they saw.
func (s *session) finish(cost *costs) (*Result, error) {
	defer s.close()
	err := s.enabled.Put(uint32(0), uint64(0))
	duration := monotonic() - s.began
	closeAll(&s.links) // waits for programs that are still running
	err = errors.Join(err, s.drain())
	counts := make([]counters, len(s.tallies))
	for i := range counts {
		err = errors.Join(err, s.counters.Lookup(uint32(i), &counts[i]))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the probes: %w", err)
	}
	r := s.plan.result(counts, s.tallies, cost)
	r.PID, r.Duration = s.pid, duration
	return r, nil
}

func (s *session) close() {
	closeAll(&s.links)
	closeAll(&s.resources)
}

func closeAll(closers *[]io.Closer) {
	for _, c := range slices.Backward(*closers) {
		_ = c.Close()
	}
	*closers = nil
}

// monotonic reads the clock that the BPF program reads.
func monotonic() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	return time.Duration(now.Nano())
}
