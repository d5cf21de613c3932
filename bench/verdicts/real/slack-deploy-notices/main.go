// Posts a notice to a chat webhook for each host of a finished rollout.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/slack-go/slack"
)

func webhook(w http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body)
	io.WriteString(w, "ok")
}

func announce(client *http.Client, url, host string) error {
	return slack.PostWebhookCustomHTTP(url, client, &slack.WebhookMessage{
		Channel: "#deploys",
		Text:    host + " now runs release 4.18",
	})
}

func main() {
	srv := httptest.NewTLSServer(http.HandlerFunc(webhook))
	defer srv.Close()
	client := srv.Client()
	const hosts = 700
	for i := range hosts {
		if err := announce(client, srv.URL, fmt.Sprintf("web-%03d", i)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(hosts, "notices posted")
}
