// Writes a journal of transfers to a file, then restores the accounts' balances from it.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/hashicorp/go-msgpack/v2/codec"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

var handle codec.MsgpackHandle

type transfer struct {
	From, To string
	Cents    int64
	Memo     string
}

func writeJournal(f *os.File, n int) error {
	w := bufio.NewWriterSize(f, 1<<16)
	enc := codec.NewEncoder(w, &handle)
	for i := range n {
		t := transfer{fmt.Sprint("acct", i%300), fmt.Sprint("acct", i*7%311), int64(100 + i%9000), "invoice"}
		if err := enc.Encode(&t); err != nil {
			return err
		}
	}
	return w.Flush()
}

func restore(path string) (map[string]int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r io.Reader = f
	if *fixed {
		r = bufio.NewReaderSize(f, 1<<16)
	}
	dec := codec.NewDecoder(r, &handle)
	balances := map[string]int64{}
	for {
		var t transfer
		if err := dec.Decode(&t); err == io.EOF {
			return balances, nil
		} else if err != nil {
			return nil, err
		}
		balances[t.From] -= t.Cents
		balances[t.To] += t.Cents
	}
}

func main() {
	flag.Parse()
	f, err := os.CreateTemp("", "journal")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := writeJournal(f, 80000); err != nil {
		log.Fatal(err)
	}
	balances, err := restore(f.Name())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(balances), "accounts; acct7 holds", balances["acct7"])
}
