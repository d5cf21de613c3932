package trial

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"time"
)

// handshakeDelay stands for the round trips to another data center, which the loopback does not have.
const handshakeDelay = 12 * time.Millisecond

// StartBackend serves HTTPS, and answers each of its paths after that path's milliseconds.
func StartBackend(delays map[string]int, certificateFile string) (*httptest.Server, error) {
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
