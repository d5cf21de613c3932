package orders

import (
	"encoding/json"
	"testing"
)

// every is how many operations there are to one extra reply.
var every = 0

type order struct {
	Customer string
	Items    []struct {
		Name  string
		Price float64
	}
	Tags map[string]string
}

var document = []byte(`{"Customer": "c-1042", "Tags": {"channel": "web", "region": "north"},
	"Items": [{"Name": "kettle", "Price": 24.5}, {"Name": "filter", "Price": 3.25}, {"Name": "mug", "Price": 7}]}`)

// receive and reply do the same work, so each is half of an operation.

//go:noinline
func receive() ([]byte, error) {
	var o order
	if err := json.Unmarshal(document, &o); err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

//go:noinline
func reply() ([]byte, error) {
	var o order
	if err := json.Unmarshal(document, &o); err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

func BenchmarkOrder(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		receive()
		reply()
		if every > 0 && i%every == 0 {
			reply()
		}
	}
}
