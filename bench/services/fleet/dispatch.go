package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"example.com/fleet/dispatchpb"
)

type dispatcher struct {
	dispatchpb.UnimplementedDispatchServer
	store  *store
	maps   *mapsClient
	parked []vehicle
	mu     sync.Mutex
}

func logFailure(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	reply, err := next(ctx, request)
	if err != nil {
		log.Printf("%s: %v", info.FullMethod, err)
	}
	return reply, err
}

func limitTime(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return next(ctx, request)
}

func (d *dispatcher) Nearest(ctx context.Context, stop *wrapperspb.Int64Value) (*wrapperspb.Int64Value, error) {
	find := closest
	if *problem == "sort-by-distance" {
		find = firstByDistance
	}
	found := find(d.parked, placeOf(stop.Value))
	_, err := d.store.do(ctx, "HINCRBY", "offers", found.id, 1)
	return wrapperspb.Int64(found.id), err
}

func (d *dispatcher) Reserve(ctx context.Context, vehicle *wrapperspb.Int64Value) (*wrapperspb.BoolValue, error) {
	if *problem == "global-lock" {
		d.mu.Lock()
		defer d.mu.Unlock()
	}
	if _, err := d.maps.get(ctx, fmt.Sprint("/zones?vehicle=", vehicle.Value)); err != nil {
		return nil, err
	}
	reserved, err := d.store.reserve(ctx, vehicle.Value)
	return wrapperspb.Bool(reserved), err
}

func (d *dispatcher) Replay(vehicle *wrapperspb.Int64Value, stream dispatchpb.Dispatch_ReplayServer) error {
	conn, err := d.store.redis.GetContext(stream.Context())
	if err != nil {
		return err
	}
	defer conn.Close()
	last, err := redis.Strings(conn.Do("MGET", positionKey(vehicle.Value)))
	if err != nil {
		return err
	}
	if *problem != "deferred-close" {
		conn.Close()
	}
	road, err := d.maps.get(stream.Context(), fmt.Sprint("/snap?vehicle=", vehicle.Value))
	for step := 0; step < 8 && err == nil; step++ {
		err = stream.Send(wrapperspb.String(fmt.Sprint(road, step, last)))
	}
	return err
}
