// Package anonymize rewrites a recording's files without the names of the
// program. It works by allow-list; docs/reference/export-zip.md says what stays.
package anonymize

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"hash"
	"io"
)

// Names makes aliases with a random key that is never stored, so that no guess
// at a name can be tested.
type Names struct {
	mac     hash.Hash
	aliases map[string]string
	frames  map[[2]string][2]string
	list    io.Writer
	err     error
}

// NewNames writes each alias to list, with a tab and the quoted original.
func NewNames(list io.Writer) *Names {
	return &Names{
		mac:     hmac.New(sha256.New, []byte(rand.Text())),
		aliases: map[string]string{}, frames: map[[2]string][2]string{}, list: list,
	}
}

// Err reports whether the list is incomplete.
func (n *Names) Err() error { return n.err }

// mostRemembered bounds the memory for log messages. A name that was forgotten
// gets the same alias, and is listed again.
const mostRemembered = 1 << 16

var letters = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Text returns the alias of any text. It is a Go identifier with 60 bits of the hash.
func (n *Names) Text(text string) string {
	alias, ok := n.aliases[text]
	if ok || text == "" {
		return alias
	}
	n.mac.Reset()
	n.mac.Write([]byte(text))
	alias = "x" + letters.EncodeToString(n.mac.Sum(nil))[:12]
	if len(n.aliases) == mostRemembered {
		clear(n.aliases)
	}
	n.aliases[text] = alias
	if n.err == nil {
		_, n.err = fmt.Fprintf(n.list, "%s\t%q\n", alias, text)
	}
	return alias
}
