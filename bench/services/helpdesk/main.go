// Helpdesk is a support ticket API on echo, pgxpool and go-redis, with problems to switch on.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os/signal"
	"syscall"

	"example.com/helpdesk/internal/api"
	"example.com/helpdesk/internal/desk"
)

func main() {
	var config desk.Config
	flag.StringVar(&config.Problem, "problem", "none", "a problem of expected.json")
	flag.StringVar(&config.Database, "db", "", "PostgreSQL's URL")
	flag.StringVar(&config.Redis, "redis", "", "Redis's address")
	flag.StringVar(&config.Backend, "backend", "", "the backend's URL")
	flag.StringVar(&config.BackendCA, "backend-ca", "", "the backend's certificate")
	address := flag.String("http", "127.0.0.1:8080", "where to serve the API")
	admin := flag.String("admin", "127.0.0.1:6060", "where to serve pprof")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	d, err := desk.Open(ctx, config)
	check(err)
	defer d.Close()
	go d.Policies.KeepFresh(ctx)

	listener, err := net.Listen("tcp", *address)
	check(err)
	server := &http.Server{Handler: api.New(d)}
	go func() { log.Print(server.Serve(listener)) }()
	go func() { check(http.ListenAndServe(*admin, nil)) }()
	<-ctx.Done()
	check(server.Shutdown(context.Background()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
