// Indexer is the manual's program that runs to an end.
package main

import (
	"encoding/json"
	"log"
	"os"
)

//go:noinline
func parse(text []byte) (order any) {
	if err := json.Unmarshal(text, &order); err != nil {
		log.Fatal(err)
	}
	return order
}

func main() {
	text, err := os.ReadFile("input.txt")
	if err != nil {
		log.Fatal(err)
	}
	for range 20_000 {
		parse(text)
	}
}
