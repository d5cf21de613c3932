package main

import (
	"io"
	"net/http"
	"strings"
	"time"
)

func playProtocols() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /plain", plain)
	mux.HandleFunc("GET /quick", quick)
	mux.HandleFunc("GET /large", large)
	mux.HandleFunc("GET /flushed", flushedOnce)
	mux.HandleFunc("GET /stream", stream)
	mux.HandleFunc("GET /controlled", controlledStream)
	mux.HandleFunc("POST /late", readLate)
	mux.HandleFunc("POST /unread", neverRead)
	mux.HandleFunc("GET /hijack", hijack)
	mux.HandleFunc("GET /panic", panics)
	mux.HandleFunc("/pipelined", pipelined)
	http1, http2 := serve(mux), serveTLS(mux, true)
	for _, s := range []server{http1, serveTLS(mux, false), http2} {
		s.ask("GET /plain", "GET /quick", "GET /large", "POST /late body", "POST /unread body")
		for range times {
			s.send("POST", "/late", &slowBody{})
			s.send("POST", "/unread", &slowBody{})
		}
	}
	http1.ask("GET /flushed", "GET /stream")
	http2.ask("GET /flushed", "GET /stream", "GET /controlled")
	const head = " HTTP/1.1\r\nHost: madeup\r\n"
	for range times {
		http1.say("GET /hijack" + head + "\r\n")
		http1.say("GET /panic" + head + "\r\n")
		http2.Client().Get(http2.URL + "/panic") // it fails
		get, post := "GET /pipelined"+head+"\r\n", "POST /pipelined"+head+"Content-Length: 1\r\n\r\na"
		http1.say(get + get + post + post + "GET /pipelined" + head + "Connection: close\r\n\r\n")
		http1.say("madeup, and no request\r\n\r\n")
	}
}

// slowBody comes in parts, after the request's head.
type slowBody struct{ parts int }

func (b *slowBody) Read(p []byte) (int, error) {
	if b.parts == 3 {
		return 0, io.EOF
	}
	b.parts++
	time.Sleep(2 * time.Millisecond)
	return copy(p, "part"), nil
}

func plain(http.ResponseWriter, *http.Request)     { work() }
func neverRead(http.ResponseWriter, *http.Request) { work() }
func pipelined(http.ResponseWriter, *http.Request) { work() }

func large(w http.ResponseWriter, _ *http.Request) {
	work()
	io.WriteString(w, strings.Repeat("a", 1<<20))
}

func flushedOnce(w http.ResponseWriter, _ *http.Request) {
	work()
	io.WriteString(w, "all")
	w.(http.Flusher).Flush()
}

func stream(w http.ResponseWriter, _ *http.Request) {
	for range 8 {
		io.WriteString(w, "part")
		w.(http.Flusher).Flush()
		work()
	}
}

func controlledStream(w http.ResponseWriter, _ *http.Request) {
	for range 8 {
		io.WriteString(w, "part")
		check(http.NewResponseController(w).Flush())
		work()
	}
}

func readLate(_ http.ResponseWriter, r *http.Request) {
	work()
	must(io.ReadAll(r.Body))
	work()
}

func hijack(w http.ResponseWriter, _ *http.Request) {
	conn, _, err := http.NewResponseController(w).Hijack()
	check(err)
	defer conn.Close()
	for range 3 {
		work()
		must(io.WriteString(conn, "message"))
	}
}

func panics(http.ResponseWriter, *http.Request) {
	work()
	panic("on purpose")
}
