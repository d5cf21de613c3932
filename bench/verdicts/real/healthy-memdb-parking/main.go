// Cars enter a car park at a steady rate while the sign on each level shows how many are parked there.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/hashicorp/go-memdb"
)

const levels = 4

type car struct {
	Plate string
	Level int
}

var schema = &memdb.DBSchema{Tables: map[string]*memdb.TableSchema{
	"car": {Name: "car", Indexes: map[string]*memdb.IndexSchema{
		"id":    {Name: "id", Unique: true, Indexer: &memdb.StringFieldIndex{Field: "Plate"}},
		"level": {Name: "level", Indexer: &memdb.IntFieldIndex{Field: "Level"}},
	}},
}}

func park(db *memdb.MemDB, c *car) error {
	txn := db.Txn(true)
	defer txn.Abort()
	if err := txn.Insert("car", c); err != nil {
		return err
	}
	txn.Commit()
	return nil
}

// runSign counts a level's cars whenever they change, and returns the count at closing time.
func runSign(ctx context.Context, db *memdb.MemDB, level int) int {
	for {
		closed := ctx.Err() != nil
		cars, err := db.Txn(false).Get("car", "level", level)
		if err != nil {
			log.Fatal(err)
		}
		n := 0
		for cars.Next() != nil {
			n++
		}
		if closed {
			return n
		}
		select {
		case <-cars.WatchCh():
		case <-ctx.Done():
		}
	}
}

func main() {
	db, err := memdb.NewMemDB(schema)
	if err != nil {
		log.Fatal(err)
	}
	ctx, closeGates := context.WithCancel(context.Background())
	var counts [levels]int
	var wg sync.WaitGroup
	for level := range levels {
		wg.Go(func() { counts[level] = runSign(ctx, db, level) })
	}
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for i := range 180 {
		<-tick.C
		if err := park(db, &car{fmt.Sprintf("KX-%03d", i), i % levels}); err != nil {
			log.Fatal(err)
		}
	}
	closeGates()
	wg.Wait()
	fmt.Println("cars by level:", counts)
}
