package main

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/goscope/goscope/bench/internal/trial"
)

func startRedis(ctx context.Context, folder, address string) (*trial.Process, error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		program, err = exec.LookPath("valkey-server")
	}
	if err != nil {
		return nil, errors.New("neither redis-server nor valkey-server is installed")
	}
	redis, err := trial.Start(ctx, folder, filepath.Join(folder, "redis.log"),
		program, "--bind", "127.0.0.1", "--port", trial.PortOf(address), "--save", "")
	if err != nil {
		return nil, err
	}
	if err := redis.Await(trial.ListensOn(address)); err != nil {
		_ = redis.Stop()
		return nil, err
	}
	return redis, nil
}
