// Tidies the cues of a subtitle file, translates them and writes them out in their original order.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/sourcegraph/conc/stream"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

const workers = 8

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}

func translator(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	time.Sleep(8 * time.Millisecond)
	io.WriteString(w, strings.ToUpper(string(text)))
}

func translate(url, text string) string {
	resp, err := client.Post(url, "text/plain", strings.NewReader(text))
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	translated, err := io.ReadAll(resp.Body)
	if err != nil {
		log.Fatal(err)
	}
	return string(translated)
}

func convertCues(out io.Writer, url string, cues []string) {
	s := stream.New().WithMaxGoroutines(workers)
	for i, cue := range cues {
		s.Go(func() stream.Callback {
			text := strings.Join(strings.Fields(cue), " ")
			if *fixed {
				translated := translate(url, text)
				return func() { fmt.Fprintf(out, "%d\n%s\n\n", i+1, translated) }
			}
			return func() { fmt.Fprintf(out, "%d\n%s\n\n", i+1, translate(url, text)) }
		})
	}
	s.Wait()
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(translator))
	defer srv.Close()
	var cues []string
	for i := range 200 {
		cues = append(cues, fmt.Sprintf("  the train  leaves\nfrom platform %d ", i))
	}
	var out strings.Builder
	convertCues(&out, srv.URL, cues)
	fmt.Println(len(cues), "cues,", out.Len(), "bytes")
}
