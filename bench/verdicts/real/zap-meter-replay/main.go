// Replays a day of meter readings and logs each one to a file.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

func newLogger(f *os.File) *zap.Logger {
	var sink zapcore.WriteSyncer = f
	if *fixed {
		sink = &zapcore.BufferedWriteSyncer{WS: f}
	}
	enc := zapcore.NewJSONEncoder(zapcore.EncoderConfig{MessageKey: "msg"})
	return zap.New(zapcore.NewCore(enc, sink, zap.InfoLevel))
}

func applyReading(logger *zap.Logger, totals []int, meter, wh int) {
	totals[meter] += wh
	logger.Info("read", zap.Int("meter", meter), zap.Int("wh", wh))
}

func main() {
	flag.Parse()
	f, err := os.CreateTemp("", "readings")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	logger := newLogger(f)
	defer logger.Sync()
	totals := make([]int, 500)
	for i := range 800000 {
		applyReading(logger, totals, i%len(totals), i%90)
	}
	fmt.Println("meter 7 used", totals[7], "Wh")
}
