package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
)

// times is how often each request is made.
const times = 3

type server struct{ *httptest.Server }

var servers []server

func newServer(h http.Handler) server {
	s := server{httptest.NewUnstartedServer(h)}
	s.Config.ErrorLog = logger
	servers = append(servers, s)
	return s
}

func serve(h http.Handler) server {
	s := newServer(h)
	s.Start()
	return s
}

func serveTLS(h http.Handler, http2 bool) server {
	s := newServer(h)
	s.EnableHTTP2 = http2
	s.StartTLS()
	return s
}

// awaitServers lets the last requests end inside the trace.
func awaitServers() {
	for _, s := range servers {
		s.Close()
	}
}

// ask makes requests such as "GET /path" and "POST /path body".
func (s server) ask(requests ...string) {
	for range times {
		for _, request := range requests {
			parts := append(strings.Fields(request), "")
			s.send(parts[0], parts[1], strings.NewReader(parts[2]))
		}
	}
}

func (s server) send(method, path string, body io.Reader) {
	response := must(s.Client().Transport.RoundTrip(must(http.NewRequest(method, s.URL+path, body))))
	must(io.Copy(io.Discard, response.Body))
	check(response.Body.Close())
}

// say writes on a new connection, and reads until the server closes it.
func (s server) say(text string) {
	conn := must(net.Dial("tcp", s.Listener.Addr().String()))
	defer conn.Close()
	must(io.WriteString(conn, text))
	io.Copy(io.Discard, conn) // it may be reset
}
