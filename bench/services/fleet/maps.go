package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

// mapsClient calls the maps provider, within the limits of its contract.
type mapsClient struct {
	url      string
	client   *http.Client
	quota    *rate.Limiter
	inFlight *semaphore.Weighted
	routes   singleflight.Group
}

func newMapsClient(url, caFile string) (*mapsClient, error) {
	certificate, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 64}
	transport.DisableKeepAlives = *problem == "no-keep-alive"
	client := &http.Client{Transport: transport, Timeout: 5 * time.Second}
	quota := rate.NewLimiter(1000, 200)
	return &mapsClient{url: url, client: client, quota: quota, inFlight: semaphore.NewWeighted(64)}, nil
}

func (m *mapsClient) get(ctx context.Context, path string) (int, error) {
	if err := m.quota.Wait(ctx); err != nil {
		return 0, err
	}
	if err := m.inFlight.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer m.inFlight.Release(1)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.url+path, nil)
	if err != nil {
		return 0, err
	}
	response, err := m.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", path, response.Status)
	}
	var answer struct{ Value int }
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer.Value, err
}

// minutesTo asks once for all who want the same stop at the same time.
func (m *mapsClient) minutesTo(ctx context.Context, stop int64) (int, error) {
	path := fmt.Sprint("/route?stop=", stop)
	if *problem == "live-traffic" {
		path = fmt.Sprint("/route/live?stop=", stop)
	}
	minutes, err, _ := m.routes.Do(path, func() (any, error) { return m.get(ctx, path) })
	return minutes.(int), err
}
