package desk

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"
)

// backend is the company's other services: the spam filter, the roster and the contracts.
type backend struct {
	url    string
	client *http.Client
}

func newBackend(url, caFile string) (*backend, error) {
	certificate, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 64}
	return &backend{url, &http.Client{Transport: transport, Timeout: 5 * time.Second}}, nil
}

func (b *backend) ask(ctx context.Context, path string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.url+path, nil)
	if err != nil {
		return 0, err
	}
	response, err := b.client.Do(request)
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
