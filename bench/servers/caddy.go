package main

import (
	"context"
	"net/http"

	"github.com/goscope/goscope/bench/internal/trial"
)

// upstreamDelays has the milliseconds that the upstream takes for each path.
var upstreamDelays = map[string]int{"/quick": 2, "/slow": 150}

func caddySettings(s *scene) (args, env []string) {
	env = []string{"PORT=" + trial.PortOf(s.address), "ADMIN=" + s.admin,
		"UPSTREAM=" + s.upstream, "UPSTREAM_CA=" + s.path("upstream.pem"),
		"XDG_DATA_HOME=" + s.path("data"), "XDG_CONFIG_HOME=" + s.path("data")}
	switch s.Problem {
	case "slow-upstream":
		env = append(env, "UPSTREAM_PATH=/slow")
	case "no-keepalive":
		env = append(env, "KEEPALIVE=off")
	}
	return []string{"run", "--config", "Caddyfile"}, env
}

// caddyClient asks for a file, and for an answer of the upstream.
func caddyClient(ctx context.Context, s *scene) ([]trial.Call, error) {
	const handlers = "github.com/caddyserver/caddy/v2/modules/caddyhttp/"
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}
	context.AfterFunc(ctx, client.CloseIdleConnections)
	get := func(path, handler string, perSecond int) trial.Call {
		send := func(ctx context.Context, _ int) error {
			_, err := trial.Fetch(ctx, client, http.MethodGet, "http://"+s.address+path, "")
			return err
		}
		return trial.Call{Route: "GET " + path, Handler: handlers + handler, PerSecond: perSecond, Send: send}
	}
	return []trial.Call{
		get("/files/go.mod", "fileserver.(*FileServer).ServeHTTP", 200),
		get("/api/price", "reverseproxy.(*Handler).ServeHTTP", 100),
	}, nil
}
