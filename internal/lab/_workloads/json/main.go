// The json workload unmarshals a document and marshals it again.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/goscope/goscope/internal/lab/harness"
)

// An order takes 30 lines, so the small document has about 4,500.
const smallOrders, bigOrders = 150, 1500

func main() {
	harness.Main(func(config harness.Config) func() harness.Operation {
		document, want, err := load(config)
		if err != nil {
			harness.Fatal(err)
		}
		operation := func() error {
			got, err := roundTrip(document)
			if err == nil && !bytes.Equal(got, want) {
				err = errors.New("the document changed on its way through encoding/json")
			}
			return err
		}
		return func() harness.Operation { return operation }
	})
}

func roundTrip(document []byte) ([]byte, error) {
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// load returns a document, and what a round trip should make of it.
func load(config harness.Config) (document, want []byte, err error) {
	if config.JSONFile != "" {
		document, err = os.ReadFile(config.JSONFile)
		if err != nil {
			return nil, nil, err
		}
		want, err = roundTrip(document)
		if err != nil {
			return nil, nil, fmt.Errorf("%s is not JSON: %w", config.JSONFile, err)
		}
		return document, want, nil
	}
	orders := make([]any, smallOrders)
	if config.Big {
		orders = make([]any, bigOrders)
	}
	for i := range orders {
		orders[i] = order(i)
	}
	want, err = json.Marshal(orders)
	if err != nil {
		return nil, nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, want, "", "  ")
	return indented.Bytes(), want, err
}

func order(i int) any {
	type object = map[string]any
	item := func(n int) object {
		return object{"sku": fmt.Sprintf("item-%05d", n*7919%100000), "quantity": n%9 + 1, "price": float64(n%4000) / 4}
	}
	return object{
		"id":     i,
		"paid":   i%3 != 0,
		"coupon": nil,
		"note":   fmt.Sprintf("Leave parcel %d with the \"café\" next door if nobody answers.", i),
		"customer": object{
			"name": fmt.Sprint("Customer ", i), "email": fmt.Sprintf("c%d@example.com", i),
			"score": float64(i) / 7, "country": "NZ", "since": 2000 + i%25,
		},
		"items": []any{item(3 * i), item(3*i + 1), item(3*i + 2)},
	}
}
