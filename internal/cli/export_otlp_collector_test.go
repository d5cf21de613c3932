package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/testenv"
)

// collector is a real OpenTelemetry Collector that writes what it receives to files.
type collector struct {
	dir, grpc, http string
	stop            func()
}

const collectorConfig = `
receivers:
  otlp:
    protocols:
      grpc: {endpoint: %q%s}
      http: {endpoint: %q%[2]s}
exporters:
  file/traces: {path: traces, format: proto}
  file/metrics: {path: metrics, format: proto}
  file/profiles: {path: profiles, format: proto}
service:
  pipelines:
`

var portsTaken atomic.Int32

// freeAddress keeps below the ports that the system hands out, one of which any other test might get meanwhile.
func freeAddress(t *testing.T) string {
	const first, count = 21000, 1000
	for taken := portsTaken.Add(1); taken < count; taken = portsTaken.Add(1) {
		address := fmt.Sprint("127.0.0.1:", first+taken)
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

// startCollector asks for a client's certificate if it is secure.
func startCollector(t *testing.T, secure bool, signals ...string) *collector {
	tool, c, tls := testenv.Tool(t, "otelcol"), &collector{dir: t.TempDir()}, ""
	if secure {
		writeCertificate(t, c.dir)
		tls = ", tls: {cert_file: cert.pem, key_file: key.pem, client_ca_file: cert.pem}"
	}
	c.grpc, c.http = freeAddress(t), freeAddress(t)
	config := fmt.Sprintf(collectorConfig, c.grpc, tls, c.http)
	for _, signal := range signals {
		config += fmt.Sprintf("    %s: {receivers: [otlp], exporters: [file/%[1]s]}\n", signal)
	}
	writeIn(t, c.dir, "config.yaml", []byte(config))
	var log strings.Builder
	cmd := exec.Command(tool, "--config=config.yaml", "--feature-gates=service.profilesSupport")
	cmd.Dir, cmd.Stderr = c.dir, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	c.stop = func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		<-ended
	}
	t.Cleanup(c.stop)
	for _, address := range []string{c.grpc, c.http} {
		for {
			if conn, err := net.Dial("tcp", address); err == nil {
				conn.Close()
				break
			}
			select {
			case <-ended:
				t.Fatalf("the Collector ended:\n%s", &log)
			case <-time.After(20 * time.Millisecond):
			}
		}
	}
	return c
}

// writeCertificate makes one that serves as the authority's, the server's and the client's.
func writeCertificate(t *testing.T, dir string) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "goscope test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	encodedKey, _ := x509.MarshalPKCS8PrivateKey(key)
	writeIn(t, dir, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	writeIn(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}))
}

// received stops the Collector, and reads a signal's file: messages, each after its length.
func received[M any, P interface {
	*M
	proto.Message
}](t *testing.T, c *collector, signal string) (messages []P) {
	c.stop()
	for data := testenv.ReadFile(t, filepath.Join(c.dir, signal)); len(data) > 0; {
		m, end := P(new(M)), 4+binary.BigEndian.Uint32(data)
		if err := proto.Unmarshal(data[4:end], m); err != nil {
			t.Fatal(err)
		}
		messages, data = append(messages, m), data[end:]
	}
	return messages
}
