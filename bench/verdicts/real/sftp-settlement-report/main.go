// Reads a bank's settlement file over SFTP and adds up its amounts.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/pkg/sftp"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

// distant delivers what is written to it two milliseconds later, as a link to another city would.
type distant struct {
	net.Conn
	packets chan packet
}

type packet struct {
	data []byte
	due  time.Time
}

func (d distant) Write(p []byte) (int, error) {
	d.packets <- packet{bytes.Clone(p), time.Now().Add(2 * time.Millisecond)}
	return len(p), nil
}

func serveBank(ln net.Listener) {
	conn, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	link := distant{conn, make(chan packet, 1024)}
	go func() {
		for p := range link.packets {
			time.Sleep(time.Until(p.due))
			conn.Write(p.data)
		}
	}()
	srv, err := sftp.NewServer(link, sftp.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}
	srv.Serve()
	srv.Close()
}

func sumSettlements(client *sftp.Client, path string) (int, error) {
	f, err := client.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var src io.Reader = f
	if *fixed {
		var whole bytes.Buffer
		if _, err := f.WriteTo(&whole); err != nil {
			return 0, err
		}
		src = &whole
	}
	rows := csv.NewReader(src)
	total := 0
	for {
		row, err := rows.Read()
		if err == io.EOF {
			return total, nil
		}
		if err != nil {
			return 0, err
		}
		cents, err := strconv.Atoi(row[2])
		if err != nil {
			return 0, err
		}
		total += cents
	}
}

func main() {
	flag.Parse()
	var data []byte
	for i := range 60000 {
		data = fmt.Appendf(data, "TX%010d,merchant-%04d,%d,EUR,card payment\n", i, i%900, 100+i%5000)
	}
	file, err := os.CreateTemp("", "settlement")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	if _, err := file.Write(data); err != nil {
		log.Fatal(err)
	}
	file.Close()

	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	go serveBank(ln)
	conn, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	client, err := sftp.NewClientPipe(conn, conn)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	total, err := sumSettlements(client, file.Name())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total, "cents settled")
}
