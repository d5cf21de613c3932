// The http workload sends a request to a hello-world server in the same process.
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/goscope/goscope/internal/lab/harness"
)

const greeting = "Hello, world\n"

func main() {
	harness.Main(func(harness.Config) func() harness.Operation {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			harness.Fatal(err)
		}
		go func() { harness.Fatal(http.Serve(listener, http.HandlerFunc(greet))) }()
		url := "http://" + listener.Addr().String()
		return func() harness.Operation {
			client := &http.Client{Transport: &http.Transport{}} // one connection, and no proxy
			return func() error { return get(client, url) }
		}
	})
}

func greet(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, greeting) // the client notices a failure
}

func get(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || string(body) != greeting) {
		err = fmt.Errorf("the server answered %s: %q", response.Status, body)
	}
	return err
}
