package cart

import (
	"testing"
	"time"
)

var catalog []byte

//go:noinline
func loadCatalog() {
	catalog = make([]byte, catalogSize)
	time.Sleep(30 * time.Millisecond)
}

func BenchmarkCheckout(b *testing.B) {
	loadCatalog()
	for b.Loop() {
		Checkout()
	}
}

func BenchmarkTax(b *testing.B) {
	b.Run("reset", func(b *testing.B) {
		loadCatalog()
		b.ResetTimer()
		for range b.N {
			tax(1)
		}
	})
	b.Run("stopped", func(b *testing.B) {
		for range b.N {
			b.StopTimer()
			price(1)
			b.StartTimer()
			for range 10 {
				tax(1)
			}
		}
	})
}
