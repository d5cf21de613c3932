package main

import (
	"context"
	"net/http"

	"connectrpc.com/connect"
)

func playConnect() {
	const get, ping, watch = "/shop.Prices/Get", "/shop.Prices/Ping", "/shop.Prices/Watch"
	for _, options := range [][]connect.HandlerOption{
		nil, {connect.WithInterceptors(connect.UnaryInterceptorFunc(logConnect))},
	} {
		service := new(prices)
		handlers := map[string]*connect.Handler{
			get:   connect.NewUnaryHandler(get, service.Get, options...),
			ping:  connect.NewUnaryHandler(ping, service.Ping, options...),
			watch: connect.NewServerStreamHandler(watch, service.Watch, options...),
		}
		mux := http.NewServeMux()
		mux.HandleFunc("/shop.Prices/", func(w http.ResponseWriter, r *http.Request) {
			handlers[r.URL.Path].ServeHTTP(w, r)
		})
		s := serveTLS(mux, true)
		client := func(procedure string) *connect.Client[empty, empty] {
			return connect.NewClient[empty, empty](s.Client(), s.URL+procedure)
		}
		for range times {
			must(client(get).CallUnary(ctx, connect.NewRequest(new(empty))))
			must(client(ping).CallUnary(ctx, connect.NewRequest(new(empty))))
			stream := must(client(watch).CallServerStream(ctx, connect.NewRequest(new(empty))))
			for stream.Receive() {
			}
			check(stream.Close())
		}
	}
}

func logConnect(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, in connect.AnyRequest) (connect.AnyResponse, error) {
		defer logger.Print("after")
		return next(ctx, in)
	}
}

type prices struct{}

func (*prices) Get(_ context.Context, in *connect.Request[empty]) (*connect.Response[empty], error) {
	work()
	return connect.NewResponse(in.Msg), nil
}

func (*prices) Ping(_ context.Context, in *connect.Request[empty]) (*connect.Response[empty], error) {
	return connect.NewResponse(in.Msg), nil
}

func (*prices) Watch(_ context.Context, in *connect.Request[empty], stream *connect.ServerStream[empty]) error {
	for range 8 {
		work()
		check(stream.Send(in.Msg))
	}
	return nil
}
