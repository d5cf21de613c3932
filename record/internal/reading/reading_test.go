package reading

import "testing"

// A recorder that is left on does this once a second.
func BenchmarkReading(b *testing.B) {
	for b.Loop() {
		if _, err := Take().Line(false, Origin{}); err != nil {
			b.Fatal(err)
		}
	}
}
