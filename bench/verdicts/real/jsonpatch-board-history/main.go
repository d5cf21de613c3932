// Rebuilds a planning board by applying its history of edits to the first snapshot.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

type card struct {
	Title  string   `json:"title"`
	Points int      `json:"points"`
	Labels []string `json:"labels"`
	Done   bool     `json:"done"`
}

type board struct {
	Lanes map[string]map[string]card `json:"lanes"`
}

func firstSnapshot() []byte {
	b := board{Lanes: map[string]map[string]card{}}
	for l := range 6 {
		lane := map[string]card{}
		for c := range 40 {
			lane[fmt.Sprint("card", c)] = card{
				Title: fmt.Sprintf("Task %d.%d", l, c), Labels: []string{"backend", "q3"},
			}
		}
		b.Lanes[fmt.Sprint("lane", l)] = lane
	}
	data, err := json.Marshal(b)
	if err != nil {
		log.Fatal(err)
	}
	return data
}

func applyEdit(doc, edit []byte) ([]byte, error) {
	patch, err := jsonpatch.DecodePatch(edit)
	if err != nil {
		return nil, err
	}
	return patch.Apply(doc)
}

func main() {
	doc := firstSnapshot()
	for i := range 400 {
		edit := fmt.Appendf(nil, `[{"op":"replace","path":"/lanes/lane%d/card%d/points","value":%d}]`, i%6, i%40, i%13)
		var err error
		doc, err = applyEdit(doc, edit)
		if err != nil {
			log.Fatal(err)
		}
	}
	var b board
	if err := json.Unmarshal(doc, &b); err != nil {
		log.Fatal(err)
	}
	points := 0
	for _, lane := range b.Lanes {
		for _, c := range lane {
			points += c.Points
		}
	}
	fmt.Println(points, "points on the board")
}
