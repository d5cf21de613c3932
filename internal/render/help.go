package render

import (
	"io"
	"strings"
)

// Help is what a command says about itself.
type Help struct {
	Name, Summary string
	Usage         string // a line to each form
	Description   string // unindented lines are prose, and are wrapped anew
	Lists         []HelpList
}

// HelpList is a list of commands or flags.
type HelpList struct {
	Title string
	Items []HelpItem
}

// HelpItem is a command or a flag, and what it does.
type HelpItem struct{ Term, Text string }

// WriteText writes the help, wrapped for a terminal or else for 100 columns.
func (h Help) WriteText(w io.Writer, terminal Terminal) error {
	const widest = 100
	p := &page{Terminal: terminal}
	if p.Width == 0 || p.Width > widest {
		p.Width = widest
	}
	p.say(h.Name + ": " + h.Summary)
	p.linef("\n%s", p.bold("Usage:"))
	for line := range strings.Lines(h.Usage) {
		p.linef("  %s", strings.TrimSpace(line))
	}
	if h.Description != "" {
		for paragraph := range strings.SplitSeq(h.Description, "\n\n") {
			p.linef("")
			p.paragraph(paragraph)
		}
	}
	for _, list := range h.Lists {
		p.linef("\n%s", p.bold(list.Title+":"))
		p.terms(list.Items)
	}
	return p.writeTo(w)
}

// paragraph wraps prose, and the meanings in a list. Examples stay on one line, to be pasted.
func (p *page) paragraph(text string) {
	lines := strings.Split(text, "\n")
	for len(lines) > 0 {
		indented, n := strings.HasPrefix(lines[0], " "), 1
		for n < len(lines) && strings.HasPrefix(lines[n], " ") == indented {
			n++
		}
		switch {
		case lines[0] == "Examples:":
			p.linef("%s", p.bold(lines[0]))
		case !indented:
			p.say(strings.Join(lines[:n], " "))
		case !strings.Contains(strings.TrimSpace(lines[0]), "  "):
			p.linef("%s", strings.Join(lines[:n], "\n"))
		default:
			p.terms(itemsOf(lines[:n]))
		}
		lines = lines[n:]
	}
}

// itemsOf reads lines of "  term  meaning". A line that is indented further goes on with the meaning.
func itemsOf(lines []string) (items []HelpItem) {
	for _, line := range lines {
		if strings.HasPrefix(line, "   ") {
			items[len(items)-1].Text += line
			continue
		}
		term, meaning, _ := strings.Cut(strings.TrimSpace(line), "  ")
		items = append(items, HelpItem{term, meaning})
	}
	return items
}

// terms puts each meaning beside its term, or below one that would take too much of the line.
func (p *page) terms(items []HelpItem) {
	column := 0
	for _, item := range items {
		if len(item.Term) <= p.Width/4 {
			column = max(column, len(item.Term))
		}
	}
	for _, item := range items {
		prefix := "  " + item.Term
		if len(item.Term) > column {
			p.linef("%s", prefix)
			prefix = ""
		}
		p.hanging(prefix+strings.Repeat(" ", column+4-len(prefix)), item.Text)
	}
}
