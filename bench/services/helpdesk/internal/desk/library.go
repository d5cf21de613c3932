package desk

import (
	"fmt"
	"strings"
)

// Library is the knowledge base.
type Library struct {
	titles []string
	byWord map[string][]string
	scan   bool
}

func newLibrary(scan bool) *Library {
	l := &Library{byWord: map[string][]string{}, scan: scan}
	for n := range 6000 {
		title := fmt.Sprintf("troubleshooting error%d while synchronizing workspace%d with shared calendars", n, n%400)
		l.titles = append(l.titles, title)
		for word := range strings.FieldsSeq(title) {
			l.byWord[word] = append(l.byWord[word], title)
		}
	}
	return l
}

// Search returns the titles that have a word.
func (l *Library) Search(word string) []string {
	if l.scan {
		return l.closeTo(word)
	}
	return l.byWord[word]
}

// closeTo forgives one typing mistake.
func (l *Library) closeTo(query string) (titles []string) {
	for _, title := range l.titles {
		for word := range strings.FieldsSeq(title) {
			if editDistance(query, word) <= 1 {
				titles = append(titles, title)
				break
			}
		}
	}
	return titles
}

func editDistance(a, b string) int {
	row := make([]int, 0, 32)
	for j := range len(b) + 1 {
		row = append(row, j)
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
