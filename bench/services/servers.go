package main

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// handshakeDelay stands for the round trips to another data center, which the loopback does not have.
const handshakeDelay = 12 * time.Millisecond

// startBackend serves HTTPS, and answers each of its paths after that path's milliseconds.
func startBackend(delays map[string]int, certificateFile string) (*httptest.Server, error) {
	mux := http.NewServeMux()
	for path, delay := range delays {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Duration(delay) * time.Millisecond)
			_, _ = io.WriteString(w, `{"value": 24}`)
		})
	}
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a service that stops may break off a handshake
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		time.Sleep(handshakeDelay)
		return nil, nil
	}}
	server.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(certificateFile, certificate, 0o644); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

func startRedis(ctx context.Context, folder, address string) (*process, error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		program, err = exec.LookPath("valkey-server")
	}
	if err != nil {
		return nil, errors.New("neither redis-server nor valkey-server is installed")
	}
	redis, err := start(ctx, folder, filepath.Join(folder, "redis.log"),
		program, "--bind", "127.0.0.1", "--port", portOf(address), "--save", "")
	if err != nil {
		return nil, err
	}
	if err := redis.await(listensOn(address)); err != nil {
		_ = redis.stop()
		return nil, err
	}
	return redis, nil
}
