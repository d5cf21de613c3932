// Cleans the HTML of a mailbox for display, keeping simple inline styles.
package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/microcosm-cc/bluemonday"
)

func mailBody(id int) string {
	var b strings.Builder
	for line := range 6 {
		fmt.Fprintf(&b, `<p style="color: rgb(%d,40,90); font-size: %dpx" onclick="track()">Offer %d`,
			id%200, 12+line, id)
		fmt.Fprintf(&b, ` <span style="background-color: rgba(250,240,%d,0.5)">ends soon</span></p>`, line*30)
	}
	return b.String()
}

func preview(policy *bluemonday.Policy, body string) string {
	return "<article>" + policy.Sanitize(body) + "</article>"
}

func main() {
	policy := bluemonday.UGCPolicy()
	policy.AllowAttrs("style").OnElements("p", "span")
	policy.AllowStyles("color", "background-color", "font-size").Globally()

	var size atomic.Int64
	var wg sync.WaitGroup
	for folder := range 2 {
		wg.Go(func() {
			for id := range 1400 {
				size.Add(int64(len(preview(policy, mailBody(folder*1400+id)))))
			}
		})
	}
	wg.Wait()
	fmt.Println("2800 previews,", size.Load(), "bytes")
}
