package main

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

var ctx = context.Background()

func playGRPC() {
	for _, options := range [][]grpc.ServerOption{
		nil,
		{grpc.UnaryInterceptor(logUnary), grpc.StreamInterceptor(logStream)},
		{grpc.ChainUnaryInterceptor(logUnary, checkUnary), grpc.ChainStreamInterceptor(logStream, logStream)},
		{grpc.NumStreamWorkers(2)},
	} {
		conn, stop := serveGRPC(options...)
		for range times {
			check(conn.Invoke(ctx, "/shop.Stock/Get", new(empty), new(empty)))
			check(conn.Invoke(ctx, "/shop.Stock/Ping", new(empty), new(empty)))
			conn.Invoke(ctx, "/shop.Stock/madeup", new(empty), new(empty)) // it fails
			watch := must(conn.NewStream(ctx, &Stock_ServiceDesc.Streams[0], "/shop.Stock/Watch"))
			check(watch.SendMsg(new(empty)))
			check(watch.CloseSend())
			for watch.RecvMsg(new(empty)) == nil {
			}
		}
		stop()
	}
}

func serveGRPC(options ...grpc.ServerOption) (conn *grpc.ClientConn, stop func()) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := grpc.NewServer(options...)
	s.RegisterService(&Stock_ServiceDesc, new(stock))
	go s.Serve(listener)
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	return must(grpc.Dial(listener.Addr().String(), plain, grpc.WithBlock())), s.GracefulStop
}

func logUnary(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	defer logger.Print("after")
	return next(ctx, in)
}

func checkUnary(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	work()
	return next(ctx, in)
}

func logStream(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	defer logger.Print("after")
	return next(srv, stream)
}

type stock struct{}

func (*stock) Get(_ context.Context, in *empty) (*empty, error)  { work(); return in, nil }
func (*stock) Ping(_ context.Context, in *empty) (*empty, error) { return in, nil }

func (*stock) Watch(in *empty, stream grpc.ServerStream) error {
	for range 8 {
		work()
		check(stream.SendMsg(in))
	}
	return nil
}
