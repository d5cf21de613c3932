package render

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/gate"
)

// DiffMarkdown writes the diff as a comment for a pull request, with top tasks and regions at most.
func DiffMarkdown(w io.Writer, d *gate.Diff, top int) error {
	p := new(page)
	p.linef("## goscope diff")
	p.markdownItems(gateItems(d.Gates))
	for _, c := range d.Each() {
		if d.Comparison == nil {
			p.linef("\n### %s", markdownText(c.Name()))
		}
		p.markdownItems(append(openingItems(c), findingItems(c.Findings)...))
		for _, s := range diffSections(c, top) {
			p.markdownSection(s)
		}
		p.markdownItems(closingItems(c))
	}
	p.markdownItems(itemsLabelled("Warning", d.Warnings))
	return p.writeTo(w)
}

func (p *page) markdownItems(items []item) {
	if len(items) > 0 {
		p.linef("")
	}
	for _, one := range items {
		p.linef("- **%s:** %s", one.label, markdownText(one.text))
	}
}

func (p *page) markdownSection(s diffSection) {
	title := "**" + s.title + "**"
	if s.note != "" {
		title += ", " + markdownText(s.note)
	}
	p.linef("\n%s\n\n| | Old | New | Change |\n|---|--:|--:|--:|", title)
	for _, r := range s.rows {
		name := r.label
		if r.name != "" {
			// A table ends a cell at a bar even inside code.
			name = strings.TrimSpace(strings.ReplaceAll(markdownCode(r.name), "|", `\|`) + " " + r.label)
		}
		p.linef("| %s | %s | %s | %s |", name, r.old, r.new, markdownText(r.percent+" "+r.mark()))
	}
	if s.more > 0 {
		p.linef("\nAnd %s more.", units.Count(s.more))
	}
}

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$]")
	// GitHub makes mentions, references, emoji and links of these, whatever is escaped.
	linkable = regexp.MustCompile(`@|#|://|www\.|:\w+:`)
)

// markdownCode puts text between more backticks than it holds in a row.
func markdownCode(text string) string {
	text = plaintext.Clean(text)
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = fmt.Sprintf(" %s ", text)
	}
	return fence + text + fence
}

// markdownText makes a sentence that may quote the input read as it is written.
func markdownText(text string) string {
	words := strings.Fields(plaintext.Clean(text))
	for i, word := range words {
		if linkable.MatchString(word) {
			words[i] = markdownCode(word)
		} else {
			words[i] = markup.ReplaceAllString(word, `\$0`)
		}
	}
	return strings.Join(words, " ")
}
