package main

import (
	"context"
	"fmt"
	"strings"

	etcd "go.etcd.io/etcd/client/v3"

	"github.com/goscope/goscope/bench/internal/trial"
)

func etcdSettings(s *scene) (args, env []string) {
	s.admin = s.address
	client, peer := "http://"+s.address, "http://"+s.peer
	args = []string{"--data-dir", s.path("data"), "--enable-pprof", "--log-level", "error",
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer}
	switch s.Problem {
	case "memory-limit":
		env = append(env, "GOMEMLIMIT=10MiB")
	case "commit-each-write":
		args = append(args, "--backend-batch-limit", "1")
	}
	return args, env
}

// etcdClient writes and reads a thousand keys, and watches them.
func etcdClient(ctx context.Context, s *scene) ([]trial.Call, error) {
	const handlers = "go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc."
	client, err := etcd.New(etcd.Config{Endpoints: []string{s.address}})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { client.Close() })
	if _, err := client.MemberList(ctx); err != nil { // waits for the election
		return nil, err
	}
	go func() {
		for range client.Watch(ctx, "pods/", etcd.WithPrefix()) {
			continue
		}
	}()
	key := func(n int) string { return fmt.Sprint("pods/", n%1000) }
	value := strings.Repeat("x", 1024)
	put := func(ctx context.Context, n int) error {
		_, err := client.Put(ctx, key(n), value)
		return err
	}
	get := func(ctx context.Context, n int) error {
		_, err := client.Get(ctx, key(n/3))
		return err
	}
	return []trial.Call{
		{Route: "/etcdserverpb.KV/Put", Handler: handlers + "(*quotaKVServer).Put", PerSecond: 150, Send: put},
		{Route: "/etcdserverpb.KV/Range", Handler: handlers + "(*kvServer).Range", PerSecond: 450, Send: get},
	}, nil
}
