// Kvclient fetches keys over TCP one round trip at a time from a distant store.
// With -fixed it asks for them all in one request.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"net"
	"slices"
	"strings"
	"time"
)

func serve(l net.Listener) {
	conn, err := l.Accept()
	must(err)
	defer conn.Close()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		time.Sleep(10 * time.Millisecond) // the distance
		_, err := fmt.Fprintln(conn, strings.ToUpper(lines.Text()))
		must(err)
	}
}

type client struct {
	conn    net.Conn
	replies *bufio.Reader
}

func (c *client) fetch(keys []string) []string {
	_, err := fmt.Fprintln(c.conn, strings.Join(keys, " "))
	must(err)
	line, err := c.replies.ReadString('\n')
	must(err)
	return strings.Fields(line)
}

func loadProfiles(c *client, keys []string, batch int) (profiles []string) {
	for chunk := range slices.Chunk(keys, batch) {
		profiles = append(profiles, c.fetch(chunk)...)
	}
	return profiles
}

func main() {
	fixed := flag.Bool("fixed", false, "fetch all keys at once")
	flag.Parse()

	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	defer l.Close()
	go serve(l)
	conn, err := net.Dial("tcp", l.Addr().String())
	must(err)
	defer conn.Close()

	keys := slices.Repeat([]string{"profile"}, 110)
	batch := 1
	if *fixed {
		batch = len(keys)
	}
	start := time.Now()
	profiles := loadProfiles(&client{conn, bufio.NewReader(conn)}, keys, batch)
	fmt.Printf("wall=%v profiles=%v\n", time.Since(start).Round(time.Millisecond), len(profiles))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
