// Gets a carrier's quote for each waiting parcel and stores it next to the parcel.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/tidwall/buntdb"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

const parcels, clerks = 240, 8

type depot struct {
	db      *buntdb.DB
	client  *http.Client
	carrier string
}

func carrier(w http.ResponseWriter, r *http.Request) {
	time.Sleep(6 * time.Millisecond)
	fmt.Fprint(w, 395+50*len(r.FormValue("grams")))
}

func (d *depot) askCarrier(grams string) (string, error) {
	resp, err := d.client.Get(d.carrier + "/quote?grams=" + grams)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	price, err := io.ReadAll(resp.Body)
	return string(price), err
}

func (d *depot) quoteParcel(key string) error {
	if *fixed {
		var grams string
		err := d.db.View(func(tx *buntdb.Tx) (err error) {
			grams, err = tx.Get(key + ":grams")
			return err
		})
		if err != nil {
			return err
		}
		price, err := d.askCarrier(grams)
		if err != nil {
			return err
		}
		return d.db.Update(func(tx *buntdb.Tx) error {
			_, _, err := tx.Set(key+":price", price, nil)
			return err
		})
	}
	return d.db.Update(func(tx *buntdb.Tx) error {
		grams, err := tx.Get(key + ":grams")
		if err != nil {
			return err
		}
		price, err := d.askCarrier(grams)
		if err != nil {
			return err
		}
		_, _, err = tx.Set(key+":price", price, nil)
		return err
	})
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(carrier))
	defer srv.Close()
	db, err := buntdb.Open(":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	err = db.Update(func(tx *buntdb.Tx) error {
		for i := range parcels {
			if _, _, err := tx.Set(fmt.Sprintf("parcel:%d:grams", i), fmt.Sprint(200+37*i), nil); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}

	d := &depot{db, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clerks}}, srv.URL}
	var wg sync.WaitGroup
	for clerk := range clerks {
		wg.Go(func() {
			for i := clerk; i < parcels; i += clerks {
				if err := d.quoteParcel(fmt.Sprint("parcel:", i)); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	wg.Wait()
	fmt.Println(parcels, "parcels quoted")
}
