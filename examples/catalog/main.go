// Catalog is an HTTP service with no instrumentation. Its cart asks a stock service about each
// item in turn, and with -fixed about all at once. A second process plays that service and the shoppers.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
)

var (
	fixed   = flag.Bool("fixed", false, "ask about all items at once")
	outside = flag.String("shop-at", "", "play the shoppers of the catalog at this URL")
)

type catalog struct{ stockURL string }

func (c *catalog) inStock(w io.Writer, items ...string) {
	response, err := http.Get(c.stockURL + "/" + strings.Join(items, ","))
	check(err)
	defer response.Body.Close()
	io.Copy(w, response.Body)
}

func (c *catalog) showProduct(w http.ResponseWriter, r *http.Request) {
	c.inStock(w, r.PathValue("id"))
}

func (c *catalog) showCart(w http.ResponseWriter, _ *http.Request) {
	items := strings.Fields("lamp desk stool shelf rug vase clock mirror bench chest hook tray")
	if *fixed {
		c.inStock(w, items...)
		return
	}
	for _, item := range items {
		c.inStock(w, item)
	}
}

func main() {
	flag.Parse()
	if *outside != "" {
		playOutside(*outside)
		return
	}
	c, routes := new(catalog), http.NewServeMux()
	server := httptest.NewUnstartedServer(routes)
	routes.HandleFunc("GET /products/{id}", c.showProduct)
	routes.HandleFunc("GET /carts/{id}", c.showCart)

	self, err := os.Executable()
	check(err)
	others := exec.Command(self, "-shop-at", "http://"+server.Listener.Addr().String())
	said, err := others.StdoutPipe()
	check(err)
	check(others.Start())
	_, err = fmt.Fscanln(bufio.NewReader(said), &c.stockURL)
	check(err)
	server.Start()
	check(others.Wait())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
