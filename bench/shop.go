//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/lab"
)

// shopFolder has a service on chi, database/sql, gRPC and HTTPS. It is no part of this repository.
const shopFolder = "../shared/services/shop"

// recordShop writes a trace of the shop under load, with CPU samples, of about a size.
func recordShop(path string, megabytes int) {
	const clients, trial = 8, 3 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	programs, err := filepath.Abs(filepath.Join(*dir, "shop"))
	check(err)
	command{"GOWORK=off", []string{"go", "build", "-C", shopFolder, "-o", programs + "/", "./cmd/..."}}.run()
	start := func(name string, args ...string) {
		cmd := exec.CommandContext(ctx, filepath.Join(programs, name), args...)
		cmd.Env = append(os.Environ(), "SHOP_SECRET=for the benchmark")
		check(cmd.Start())
		running.Go(func() { _ = cmd.Wait() }) // it is killed
	}

	dsn, stopPostgres, err := lab.ServePostgres(ctx, freePort())
	check(err)
	command{args: []string{"psql", "-qX", "-f", filepath.Join(shopFolder, "schema.sql"), dsn}}.run()
	api, admin, stock, carrier := freePort(), freePort(), freePort(), freePort()
	certificate := filepath.Join(programs, "carrier.pem")
	start("backend", "-grpc", loopback+stock, "-https", loopback+carrier, "-cert", certificate)
	awaitPort(stock)
	start("shop", "-addr", loopback+api, "-admin-port", admin, "-db", dsn, "-inventory", loopback+stock,
		"-carrier", "https://"+loopback+carrier, "-carrier-ca", certificate)
	awaitPort(admin)
	for range clients {
		start("load", "-port", api, "-duration", "10m")
	}

	pprof := "http://" + loopback + admin + "/debug/pprof/"
	seconds := 1 + int(trial.Seconds()*float64(megabytes)*1e6/float64(download(pprof+"trace?seconds=3", os.DevNull)))
	var sampling sync.WaitGroup
	sampling.Go(func() { download(fmt.Sprint(pprof, "profile?seconds=", seconds), os.DevNull) })
	download(fmt.Sprint(pprof, "trace?seconds=", seconds), path)
	sampling.Wait()
	check(stopPostgres())
	cancel()
	running.Wait()
}

const loopback = "127.0.0.1:"

func freePort() string {
	listener, err := net.Listen("tcp", loopback+"0")
	check(err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func awaitPort(port string) {
	for range 300 {
		if conn, err := net.Dial("tcp", loopback+port); err == nil {
			check(conn.Close())
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	log.Fatalf("nothing listens on port %s", port)
}

func download(address, path string) (size int64) {
	response, err := http.Get(address)
	check(err)
	defer response.Body.Close()
	file, err := os.Create(path)
	check(err)
	size, err = io.Copy(file, response.Body)
	check(err)
	check(file.Close())
	return size
}
