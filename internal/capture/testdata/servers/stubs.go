package main

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// This file has the shape that protoc-gen-go-grpc writes.

type empty = emptypb.Empty

type StockServer interface {
	Get(context.Context, *empty) (*empty, error)
	Ping(context.Context, *empty) (*empty, error)
	Watch(*empty, grpc.ServerStream) error
}

func _Stock_Get_Handler(srv any, ctx context.Context, dec func(any) error, interceptor grpc.UnaryServerInterceptor,
) (any, error) {
	in := new(empty)
	if err := dec(in); err != nil {
		return nil, err
	}
	if interceptor == nil {
		return srv.(StockServer).Get(ctx, in)
	}
	handler := func(ctx context.Context, req any) (any, error) {
		return srv.(StockServer).Get(ctx, req.(*empty))
	}
	return interceptor(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/shop.Stock/Get"}, handler)
}

func _Stock_Ping_Handler(srv any, ctx context.Context, dec func(any) error, interceptor grpc.UnaryServerInterceptor,
) (any, error) {
	in := new(empty)
	if err := dec(in); err != nil {
		return nil, err
	}
	if interceptor == nil {
		return srv.(StockServer).Ping(ctx, in)
	}
	handler := func(ctx context.Context, req any) (any, error) {
		return srv.(StockServer).Ping(ctx, req.(*empty))
	}
	return interceptor(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/shop.Stock/Ping"}, handler)
}

func _Stock_Watch_Handler(srv any, stream grpc.ServerStream) error {
	m := new(empty)
	if err := stream.RecvMsg(m); err != nil {
		return err
	}
	return srv.(StockServer).Watch(m, stream)
}

var Stock_ServiceDesc = grpc.ServiceDesc{
	ServiceName: "shop.Stock",
	HandlerType: (*StockServer)(nil),
	Methods: []grpc.MethodDesc{
		{MethodName: "Get", Handler: _Stock_Get_Handler},
		{MethodName: "Ping", Handler: _Stock_Ping_Handler},
	},
	Streams: []grpc.StreamDesc{{StreamName: "Watch", Handler: _Stock_Watch_Handler, ServerStreams: true}},
}
