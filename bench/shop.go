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
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/lab"
)

// shopFolder has a service on chi, database/sql, gRPC and HTTPS. It is no part of this repository.
const shopFolder = "../shared/services/shop"

const shopSecret = "for the benchmark"

// shopSite is the shop's database and backend, and the processes that have been started beside them.
type shopSite struct {
	programs string
	// flags lead a shop to the two.
	flags        []string
	started      []*exec.Cmd
	stopPostgres func() error
}

func newShopSite() *shopSite {
	programs, err := filepath.Abs(filepath.Join(*dir, "shop"))
	check(err)
	command{"GOWORK=off", []string{"go", "build", "-C", shopFolder, "-o", programs + "/", "./cmd/..."}}.run()
	dsn, stopPostgres, err := lab.ServePostgres(context.Background(), freePort())
	check(err)
	command{args: []string{"psql", "-qX", "-f", filepath.Join(shopFolder, "schema.sql"), dsn}}.run()
	stock, carrier, certificate := freePort(), freePort(), filepath.Join(programs, "carrier.pem")
	s := &shopSite{programs: programs, stopPostgres: stopPostgres, flags: []string{
		"-db", dsn, "-inventory", loopback + stock, "-carrier", "https://" + loopback + carrier,
		"-carrier-ca", certificate,
	}}
	s.start("", s.program("backend"), "-grpc", loopback+stock, "-https", loopback+carrier, "-cert", certificate)
	awaitPort(stock)
	return s
}

func (s *shopSite) program(name string) string { return filepath.Join(s.programs, name) }

// start gives a program a process group of its own, and returns its id.
func (s *shopSite) start(env string, args ...string) (group int) {
	cmd := command{env, args}.prepare()
	cmd.Env = append(cmd.Env, "SHOP_SECRET="+shopSecret)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	check(cmd.Start())
	s.started = append(s.started, cmd)
	return cmd.Process.Pid
}

// shop is one process of the service.
type shop struct {
	api, admin string // ports
	group      int
}

func (s *shopSite) startShop(c command) shop {
	api, admin := freePort(), freePort()
	group := s.start(c.env, slices.Concat(c.args, s.flags, []string{"-addr", loopback + api, "-admin-port", admin})...)
	awaitPort(admin)
	return shop{api, admin, group}
}

func (s *shopSite) close() {
	for _, cmd := range slices.Backward(s.started) {
		check(syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
		_ = cmd.Wait() // it was killed
	}
	check(s.stopPostgres())
}

// recordShop writes a trace of the shop under load, with CPU samples, of about a size.
func recordShop(path string, megabytes int) {
	const senders, trial = 8, 3 * time.Second
	site := newShopSite()
	defer site.close()
	served := site.startShop(command{args: []string{site.program("shop")}})
	for range senders {
		site.start("", site.program("load"), "-port", served.api, "-duration", "10m")
	}

	pprof := "http://" + loopback + served.admin + "/debug/pprof/"
	seconds := 1 + int(trial.Seconds()*float64(megabytes)*1e6/float64(download(pprof+"trace?seconds=3", os.DevNull)))
	var sampling sync.WaitGroup
	sampling.Go(func() { download(fmt.Sprint(pprof, "profile?seconds=", seconds), os.DevNull) })
	download(fmt.Sprint(pprof, "trace?seconds=", seconds), path)
	sampling.Wait()
}

const loopback = "127.0.0.1:"

func freePort() string {
	listener, err := net.Listen("tcp", loopback+"0")
	check(err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func awaitPort(port string) {
	for range 3000 {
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
