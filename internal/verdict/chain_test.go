package verdict

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/testenv"
)

// The target is under 2 s. Every frame may hold every lock, which is the most work for the search.
func BenchmarkHangOfHundredThousandGoroutines(b *testing.B) {
	for _, locks := range []int{2, 50_000} {
		var text strings.Builder
		for id := range 100_000 {
			fmt.Fprintf(&text, "goroutine %d [sync.Mutex.Lock, %d minutes]:\n", id+1, id%90+1)
			fmt.Fprintf(&text, "internal/sync.(*Mutex).lockSlow(%#x)\n\t/go/src/internal/sync/mutex.go:149 +0x15d\n",
				0xc000000000+id%locks*64)
			for depth := range 9 {
				fmt.Fprintf(&text, "example.com/shop/pool.(*Pool).step%d(0x0?, {0x6f2a40, 0xc0001})\n"+
					"\t/src/shop/pool/pool.go:%d +0x1a5\n", depth, id%1000+depth+1)
			}
			text.WriteString("created by main.main in goroutine 1\n\t/src/shop/main.go:12 +0x4f\n\n")
		}
		b.Run(fmt.Sprint(locks, "locks"), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				d, err := dump.Parse(strings.NewReader(text.String()))
				if err != nil || Of(Input{Digest: &digest.Digest{Dump: d}}).Findings[0].ID != Deadlock {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzHangs(f *testing.F) {
	files, _ := filepath.Glob(testenv.Root("internal", "cli", "testdata", "brought", "*.txt"))
	for _, file := range files {
		f.Add(string(testenv.ReadFile(f, file)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := dump.Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, finding := range Of(Input{Digest: &digest.Digest{Dump: d}}).Findings {
			var count int64
			for _, w := range finding.Waits {
				count += w.Count
				if w.Behind != nil && *w.Behind >= len(finding.Waits) {
					t.Errorf("%+v is behind nobody", w)
				}
			}
			if count > d.Goroutines {
				t.Errorf("%d of %d goroutines wait: %+v", count, d.Goroutines, finding.Waits)
			}
		}
	})
}
