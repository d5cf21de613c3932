package main

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/goscope/goscope/bench/internal/trial"
)

func natsSettings(s *scene) (args, env []string) {
	syncInterval := `"2m"`
	if s.Problem == "sync-always" {
		syncInterval = "always"
	}
	args = []string{"-config", "nats.conf", "-addr", "127.0.0.1", "-port", trial.PortOf(s.address),
		"-profile", trial.PortOf(s.admin), "-store_dir", s.path("data")}
	return args, []string{"SYNC_INTERVAL=" + syncInterval}
}

// natsClient makes requests, publishes to a stream on disk, and sends large frames to a subscriber that confirms each.
func natsClient(ctx context.Context, s *scene) ([]trial.Call, error) {
	var reading []nats.Option
	if s.Problem == "slow-consumer" {
		reading = append(reading, nats.SetCustomDialer(slowDialer{}))
	}
	sender, err1 := connectNATS(ctx, s)
	responder, err2 := connectNATS(ctx, s)
	viewer, err3 := connectNATS(ctx, s, reading...)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	streams, err := jetstream.New(sender)
	if err != nil {
		return nil, err
	}
	_, err1 = streams.CreateStream(ctx, jetstream.StreamConfig{Name: "orders"})
	_, err2 = responder.Subscribe("echo", func(m *nats.Msg) { _ = m.Respond(m.Data) })
	_, err3 = viewer.Subscribe("frames", func(m *nats.Msg) { _ = m.Respond(nil) })
	small, frame := make([]byte, 256), make([]byte, 128<<10)
	return []trial.Call{
		{Route: "request", PerSecond: 1000, Send: func(ctx context.Context, _ int) error {
			_, err := sender.RequestWithContext(ctx, "echo", small)
			return err
		}},
		{Route: "stream publish", PerSecond: 1000, Send: func(ctx context.Context, _ int) error {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			_, err := streams.Publish(ctx, "orders", small)
			return err
		}},
		{Route: "frame", PerSecond: 50, Send: func(context.Context, int) error {
			_, err := sender.Request("frames", frame, time.Minute)
			return err
		}},
	}, errors.Join(err1, err2, err3, responder.Flush(), viewer.Flush())
}

func connectNATS(ctx context.Context, s *scene, options ...nats.Option) (*nats.Conn, error) {
	conn, err := nats.Connect(s.address, options...)
	if err == nil {
		context.AfterFunc(ctx, conn.Close)
	}
	return conn, err
}

// slowDialer makes connections that read 32 KB in 10 ms, half of what the frames need.
type slowDialer struct{}

func (slowDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return slowConn{conn}, err
}

type slowConn struct{ net.Conn }

func (c slowConn) Read(p []byte) (int, error) {
	time.Sleep(10 * time.Millisecond)
	return c.Conn.Read(p[:min(len(p), 32<<10)])
}
