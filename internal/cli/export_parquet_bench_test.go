package cli

import (
	"context"
	"io"
	"os"
	"testing"
)

func BenchmarkExportParquet(b *testing.B) {
	input := os.Getenv("GOSCOPE_BENCH_INPUT")
	if input == "" {
		b.Skip("set GOSCOPE_BENCH_INPUT to a recording or a trace")
	}
	for b.Loop() {
		if status := Main(context.Background(), []string{"goscope", "export", "-format", "parquet", "-o", b.TempDir(), input}, nil, io.Discard, os.Stderr); status != 0 {
			b.Fatal("exit status ", status)
		}
	}
}
