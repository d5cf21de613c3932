package trace

import (
	"bytes"
	"testing"
)

func TestFullBatchContinuesAtItsTime(t *testing.T) {
	var file bytes.Buffer
	w := batchWriter{w: &file, generation: 1}
	w.begin(7, 100)
	for range maxBatchSize/2 + 1 {
		w.add([]byte{byte(wireProcStop), 3}, 3)
	}
	w.flush()
	s := &scanner{src: bytes.NewReader(file.Bytes())}
	first, err := s.header(0)
	if err != nil {
		t.Fatal(err)
	}
	second, err := s.header(first.offset + int64(first.size))
	if err != nil || second.thread != 7 || second.size != 2 || second.ticks != 100+3*maxBatchSize/2 {
		t.Errorf("the second batch is %+v, %v", second, err)
	}
}
