// Builds a digest of reviews for each product, with the name of every review's author.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/graph-gophers/dataloader/v7"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

type review struct {
	author int
	stars  int
}

var users = map[int]string{}

func findUsers(_ context.Context, ids []int) []*dataloader.Result[string] {
	results := make([]*dataloader.Result[string], len(ids))
	for i, id := range ids {
		results[i] = &dataloader.Result[string]{Data: users[id]}
	}
	return results
}

func digest(ctx context.Context, reviews []review) (string, error) {
	authors := dataloader.NewBatchedLoader(findUsers)
	if *fixed {
		for _, r := range reviews {
			authors.Load(ctx, r.author)
		}
	}
	var out strings.Builder
	for _, r := range reviews {
		name, err := authors.Load(ctx, r.author)()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "%s gave %d stars\n", name, r.stars)
	}
	return out.String(), nil
}

func main() {
	flag.Parse()
	for id := range 500 {
		users[id] = fmt.Sprint("user", id)
	}
	size := 0
	for product := range 5 {
		var reviews []review
		for i := range 24 {
			reviews = append(reviews, review{author: (product*97 + i*13) % 500, stars: 1 + i%5})
		}
		text, err := digest(context.Background(), reviews)
		if err != nil {
			log.Fatal(err)
		}
		size += len(text)
	}
	fmt.Println(size, "bytes of digests")
}
