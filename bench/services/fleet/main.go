// Fleet tracks and dispatches vehicles on gorilla/mux, grpc-go, redigo and pgx, with problems to switch on.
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

	"google.golang.org/grpc"

	"example.com/fleet/dispatchpb"
)

var problem = flag.String("problem", "none", "a problem of expected.json")

func main() {
	database := flag.String("db", "", "PostgreSQL's URL")
	redisAddress := flag.String("redis", "", "Redis's address")
	backend := flag.String("backend", "", "the backend's URL")
	backendCA := flag.String("backend-ca", "", "the backend's certificate")
	httpAddress := flag.String("http", "127.0.0.1:8080", "where to serve HTTP")
	grpcAddress := flag.String("grpc", "127.0.0.1:9090", "where to serve gRPC")
	admin := flag.String("admin", "127.0.0.1:6060", "where to serve pprof")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	store, err := openStore(ctx, *database, *redisAddress)
	check(err)
	defer store.close()
	maps, err := newMapsClient(*backend, *backendCA)
	check(err)

	web := &http.Server{Handler: newRouter(store, maps)}
	rpc := grpc.NewServer(grpc.ChainUnaryInterceptor(logFailure, limitTime))
	dispatchpb.RegisterDispatchServer(rpc, &dispatcher{store: store, maps: maps, parked: parkedVehicles()})
	go serve(web.Serve, listen(*httpAddress))
	go serve(rpc.Serve, listen(*grpcAddress))
	go serve(new(http.Server).Serve, listen(*admin))
	<-ctx.Done()
	rpc.GracefulStop()
	check(web.Shutdown(context.Background()))
}

func listen(address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	check(err)
	return listener
}

func serve(loop func(net.Listener) error, listener net.Listener) {
	log.Printf("%v has stopped: %v", listener.Addr(), loop(listener))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
