package passing

import (
	"context"
	"flag"
	"runtime/trace"
	"testing"
)

var greeting = flag.String("greeting", "test", "what TestMark logs")

func TestMark(*testing.T) { trace.Log(context.Background(), "mark", *greeting) }

func BenchmarkMark(b *testing.B) {
	for b.Loop() {
		trace.Log(context.Background(), "mark", "benchmark")
	}
}
