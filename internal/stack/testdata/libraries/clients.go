package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net"
	"net/http"
	"time"

	redigo "github.com/gomodule/redigo/redis"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

// These wait for an answer that does not come, or for the one connection of a pool.
var clients = map[string]func(){
	"query with database/sql": func() {
		must(must(must(sql.Open("pgx", postgres())).Conn(ctx)).ExecContext(ctx, "select 1"))
	},
	"query with pgx": func() {
		must(must(pgx.Connect(ctx, postgres())).Exec(ctx, "select 1"))
	},
	"log in with pgx": func() {
		must(pgx.Connect(ctx, "postgres://user@"+peer("")+"/db?sslmode=disable"))
	},
	"log in with any driver": func() {
		check(sql.OpenDB(silentDatabase{}).Ping())
	},
	"wait for pgxpool": func() {
		pool := must(pgxpool.New(ctx, postgres()+"&pool_max_conns=1"))
		defer must(pool.Acquire(ctx)).Release()
		must(pool.Exec(ctx, "select 1"))
	},

	"log in with go-redis": func() {
		check(goRedis("").Ping(ctx).Err())
	},
	"ask with go-redis": func() {
		check(goRedis("-ERR unknown command\r\n").Ping(ctx).Err())
	},
	"wait for go-redis's pool": func() {
		client := goRedis("")
		go client.Ping(ctx)
		check(client.Ping(ctx).Err())
	},
	"log in with redigo": func() {
		must(redigo.Dial("tcp", peer(""), redigo.DialPassword("word")))
	},
	"ask with redigo": func() {
		must(must(redigo.Dial("tcp", peer(""))).Do("PING"))
	},
	"wait for redigo's pool": func() {
		dial := func() (redigo.Conn, error) { return redigo.Dial("tcp", peer("")) }
		pool := redigo.Pool{MaxActive: 1, Wait: true, Dial: dial}
		defer pool.Get().Close()
		pool.Get()
	},

	"wait for the Transport's pool": func() {
		address := "http://" + peer("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n")
		client := http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}}
		defer must(client.Get(address)).Body.Close()
		must(client.Get(address))
	},

	"wait for a gRPC reply": func() {
		check(grpcPeer(func(grpc.ServerStream) {}).Invoke(ctx, "/Store/Get", new(emptypb.Empty), new(emptypb.Empty)))
	},
	"wait for a gRPC stream's next message": func() {
		conn := grpcPeer(func(stream grpc.ServerStream) { check(stream.SendHeader(nil)) })
		stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/Store/Watch"))
		must(stream.Header())
		check(stream.RecvMsg(new(emptypb.Empty)))
	},
}

// postgres returns the URL of a server that lets a client in, and answers no query.
func postgres() string {
	const authenticated, ready = "R\x00\x00\x00\x08\x00\x00\x00\x00", "Z\x00\x00\x00\x05I"
	return "postgres://user@" + peer(authenticated+ready) + "/db?sslmode=disable"
}

// silentDatabase is a driver that no row knows.
type silentDatabase struct{ database }

func (silentDatabase) Connect(context.Context) (driver.Conn, error) { select {} }

func goRedis(greeting string) *redis.Client {
	return redis.NewClient(&redis.Options{
		Addr: peer(greeting), PoolSize: 1, ReadTimeout: time.Hour, Protocol: 2, DisableIdentity: true,
	})
}

// grpcPeer connects to a server that begins its answer, and never ends it.
func grpcPeer(begin func(grpc.ServerStream)) *grpc.ClientConn {
	listener := must(net.Listen("tcp", loopback))
	go grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		begin(stream)
		select {}
	})).Serve(listener)
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	return must(grpc.NewClient("passthrough:///"+listener.Addr().String(), plain))
}
