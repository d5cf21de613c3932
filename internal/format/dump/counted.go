package dump

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/stack"
)

// countedStack is one entry of a goroutine profile with debug=1.
type countedStack struct {
	Group
	labels string
	// hidden are the addresses of the runtime's frames at the top, which that format does not name.
	hidden []uint64
	// unnamed are the addresses after the last frame so far. That of runtime.goexit stays so.
	unnamed []uint64
}

var (
	profileHeader = regexp.MustCompile(`(\w+) profile: (?:total (\d{1,9})|\d+: )|--- (?:mutex|contention):`)
	countedHeader = regexp.MustCompile(`(?:^|\D)(\d{1,9}) @((?: 0x[0-9a-f]+)*)` +
		`(?:(?: 0?x?)?[` + cutMarks + `]?$|[\t,;]| \|)`)
	countedFrame = regexp.MustCompile(`#\s+(0x[0-9a-f]+)\s+(.+?)\+0x[0-9a-f]+(?:\s+(.+?):(\d+)(?:$|[\s,;]))?`)
)

func (p *parser) countedLine(line []byte) bool {
	_, labels, hasLabels := bytes.Cut(line, []byte("# labels: "))
	switch {
	case bytes.Contains(line, []byte(" profile: ")) || bytes.Contains(line, []byte("--- ")):
		return p.beginProfile(line)
	case p.otherProfile:
		return false
	case bytes.Contains(line, []byte(" @")) && !hasLabels && countedHeader.Match(line):
		return p.beginCounted(countedHeader.FindSubmatch(line))
	case len(p.counted) == 0:
		return false
	case hasLabels:
		p.counted[len(p.counted)-1].labels = string(labels)
		return true
	}
	return bytes.ContainsRune(line, '#') && p.countedFrame(line)
}

func (p *parser) beginProfile(line []byte) bool {
	match := profileHeader.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.endDump()
	p.current.leaked = bytes.HasSuffix(match[1], []byte("goroutineleak"))
	p.current.isCounted = p.current.leaked || bytes.HasSuffix(match[1], []byte("goroutine"))
	p.otherProfile = !p.current.isCounted
	if p.current.isCounted {
		p.current.stated, _ = strconv.ParseInt(string(match[2]), 10, 64)
	}
	return true
}

func (p *parser) beginCounted(match [][]byte) bool {
	var c countedStack
	c.Count, _ = strconv.ParseInt(string(match[1]), 10, 64)
	for text := range bytes.FieldsSeq(match[2]) {
		address, _ := strconv.ParseUint(string(text), 0, 64)
		c.unnamed = append(c.unnamed, address)
	}
	if !p.current.isCounted {
		if len(c.unnamed) < 2 {
			return false // a message's
		}
		p.endDump()
		p.current.isCounted, p.current.cut = true, "its beginning is missing"
	}
	p.counted, p.breaksOff = append(p.counted, c), true
	return true
}

func (p *parser) countedFrame(line []byte) bool {
	c, match := &p.counted[len(p.counted)-1], countedFrame.FindSubmatch(line)
	if !c.Truncated && bytes.Contains(line, []byte("0x")) && (match == nil || match[3] == nil) {
		c.Truncated = true
		p.current.damaged += c.Count
	}
	if match == nil || len(c.Stack) == mostFrames {
		return false
	}
	address, _ := strconv.ParseUint(string(match[1]), 0, 64)
	if i := slices.Index(c.unnamed, address+1); i < 0 {
		c.unnamed = nil
	} else if len(c.Stack) == 0 {
		c.hidden, c.unnamed = c.unnamed[:i], c.unnamed[i+1:]
	} else {
		c.unnamed = c.unnamed[i+1:]
	}
	number, _ := strconv.ParseInt(string(match[4]), 10, 32)
	c.Stack = append(c.Stack, stack.Frame{Func: p.name(match[2]), File: p.name(match[3]), Line: number})
	return true
}

func (p *parser) endCounted() {
	if last := len(p.counted) - 1; last >= 0 && len(p.counted[last].unnamed) > 1 && !p.counted[last].Truncated {
		p.counted[last].Truncated = true
		p.current.damaged += p.counted[last].Count
	}
	var gopark uint64
	for i := range p.counted {
		c := &p.counted[i]
		c.State = StateOf(c.Stack)
		if c.State == "" {
			c.State = c.channelState()
		}
		if len(c.hidden) > 0 && c.State != "" && c.State != "syscall" && c.State != "runnable" {
			gopark = c.hidden[0]
		}
	}
	for _, c := range p.counted {
		if c.State == "" && len(c.Stack) > 0 && len(c.hidden) == 2 && c.hidden[0] == gopark {
			c.State = "select"
		}
		p.current.add(&c.Group, c.labels)
	}
	p.counted = nil
}

// channelState tells a send from a receive by the addresses alone. Each hides three frames, the outermost of which is
// a function of a few instructions: chansend1, chanrecv1 or chanrecv2. Functions begin at a multiple of 16, so the
// rest says how far into it the call returns. TestAllFormsAgree holds these to the toolchain.
func (c *countedStack) channelState() string {
	const send, receive = "chan send", "chan receive"
	if len(c.hidden) != 3 || len(c.Stack) == 0 {
		return ""
	}
	offset := c.hidden[2] % 16
	if isARM := (c.hidden[0]|c.hidden[1]|c.hidden[2])%4 == 0; isARM {
		return map[uint64]string{8: send, 4: receive}[offset]
	}
	return map[uint64]string{7: send, 2: receive}[offset]
}
