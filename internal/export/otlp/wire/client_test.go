package wire

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
)

// trial is a client and a server that gives answers in turn, and the last from then on.
type trial struct {
	*Client
	server   *httptest.Server
	requests atomic.Int32
	pauses   []time.Duration
	warnings []string
}

func newTrial(t *testing.T, env []string, answers ...http.HandlerFunc) *trial {
	tr := new(trial)
	tr.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answers[min(int(tr.requests.Add(1)), len(answers))-1](w, r)
	}))
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	tr.server.Config.Protocols = protocols
	tr.server.Start()
	t.Cleanup(tr.server.Close)
	var err error
	target := strings.Replace(tr.server.URL, "//", "//someone:pa55word@", 1) + "?key=qu3ry"
	tr.Client, err = NewClient(target, Signals, variables(env...),
		func(w string) { tr.warnings = append(tr.warnings, w) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tr.Close)
	tr.sleep = func(_ context.Context, d time.Duration) { tr.pauses = append(tr.pauses, d) }
	return tr
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func grpcAnswer(code int, message []byte, header ...string) http.HandlerFunc {
	return answer(http.StatusOK, string(message),
		append(header, "Content-Type", grpcType, http.TrailerPrefix+"Grpc-Status", fmt.Sprint(code))...)
}

const grpcType = "application/grpc"

func grpcFrame(message []byte, compressed bool) []byte {
	frame := []byte{map[bool]byte{true: 1}[compressed]}
	return append(binary.BigEndian.AppendUint32(frame, uint32(len(message))), message...)
}

func marshal(m proto.Message) []byte {
	encoded, _ := proto.Marshal(m)
	return encoded
}

func retryIn(code int32, d time.Duration) []string {
	info, _ := anypb.New(&errdetails.RetryInfo{RetryDelay: durationpb.New(d)})
	status := marshal(&statuspb.Status{Code: code, Details: []*anypb.Any{info}})
	return []string{http.TrailerPrefix + "Grpc-Status-Details-Bin", base64.StdEncoding.EncodeToString(status)}
}

var (
	overGRPC = []string{"PROTOCOL=grpc"}
	ok       = answer(http.StatusOK, "")
	grpcOK   = grpcAnswer(0, grpcFrame(nil, false))
)

func TestWhatIsRetried(t *testing.T) {
	check := func(name string, tr *trial, retried bool) {
		_, err := tr.Send(t.Context(), Traces, nil)
		if want := map[bool]int32{false: 1, true: 2}[retried]; tr.requests.Load() != want || (err == nil) != retried {
			t.Errorf("%s: %d requests, want %d: %v", name, tr.requests.Load(), want, err)
		}
	}
	for _, status := range []int{400, 401, 403, 404, 408, 413, 429, 500, 501, 502, 503, 504} {
		check(fmt.Sprint("HTTP ", status), newTrial(t, nil, answer(status, "", "Retry-After", "1"), ok),
			slices.Contains([]int{429, 502, 503, 504}, status))
	}
	for code := 1; code <= 16; code++ {
		check(fmt.Sprint("gRPC ", code), newTrial(t, overGRPC, grpcAnswer(code, nil), grpcOK),
			slices.Contains([]int{1, 4, 10, 11, 14, 15}, code))
	}
	check("exhausted for now", newTrial(t, overGRPC, grpcAnswer(8, nil, retryIn(8, 0)...), grpcOK), true)
	check("a proxy before gRPC", newTrial(t, overGRPC, answer(503, ""), grpcOK), true)
	check("no gRPC", newTrial(t, overGRPC, ok), false)
	check("a web page", newTrial(t, nil, answer(200, "<html>", "Content-Type", "text/html")), false)
	check("hanging up", newTrial(t, nil, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, ok),
		true)
	check("a redirect that keeps the body", newTrial(t, nil, answer(307, "", "Location", "/there"), ok), true)
	check("a redirect that drops it", newTrial(t, nil, answer(302, "", "Location", "/there"), ok), false)
	check("a redirect to another server", newTrial(t, nil,
		answer(307, "", "Location", newTrial(t, nil, ok).server.URL)), false)
}

func TestPauses(t *testing.T) {
	const s = time.Second
	for name, test := range map[string]struct {
		trial *trial
		least []time.Duration
		err   string
	}{
		"backoff": {newTrial(t, nil, answer(503, "")), []time.Duration{s, 2 * s, 4 * s, 8 * s, 16 * s},
			"gave up after 6 attempts"},
		"seconds": {newTrial(t, nil, answer(429, "", "Retry-After", "40"), ok), []time.Duration{40 * s}, ""},
		"RetryInfo": {newTrial(t, overGRPC, grpcAnswer(14, nil, retryIn(14, 7*s)...), grpcOK), []time.Duration{7 * s},
			""},
		"a date": {newTrial(t, nil, answer(503, "", "Retry-After",
			time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))), nil, "asks for a pause of"},
	} {
		_, err := test.trial.Send(t.Context(), Traces, nil)
		inRange := func(pause, least time.Duration) bool { return least <= pause && pause <= least*5/4 }
		if pauses := test.trial.pauses; !slices.EqualFunc(pauses, test.least, inRange) ||
			len(pauses) > 0 && slices.Equal(pauses, test.least) {
			t.Errorf("%s: pauses are %v, want a little more than %v", name, pauses, test.least)
		}
		if (err == nil) != (test.err == "") || err != nil && !strings.Contains(err.Error(), test.err) ||
			len(test.trial.warnings) != min(1, len(test.least)) {
			t.Errorf("%s: got %v, with warnings %q", name, err, test.trial.warnings)
		}
	}
}

func TestSilentServerIsWaitedForOnce(t *testing.T) {
	tr := newTrial(t, []string{"TIMEOUT=20"}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, signal := range Signals {
		_, err := tr.Send(t.Context(), signal, nil)
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Kind != Unreachable ||
			len(tr.pauses) != mostAttempts-1 {
			t.Errorf("%s: %v after %d pauses", signal, err, len(tr.pauses))
		}
	}
}

// A gRPC server greets with its settings, which may arrive before a request in HTTP/1 has left.
func TestServerThatSpeaksFirst(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.WriteString(conn, "\x00\x00\x00\x04\x00\x00\x00\x00\x00")
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	client, err := NewClient("http://"+listener.Addr().String(), Signals, variables(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { <-hungUp },
	})
	_, err = client.endpoints[Traces].attempt(ctx, nil)
	if failure, ok := errors.AsType[*Failure](err); !ok || !strings.Contains(failure.text, "gRPC") ||
		failure.detail != "" {
		t.Errorf("got %#v", err)
	}
}

func TestPartialSuccess(t *testing.T) {
	partial := marshal(&collectorpb.ExportMetricsServiceResponse{
		PartialSuccess: &collectorpb.ExportMetricsPartialSuccess{RejectedDataPoints: 3, ErrorMessage: "too\x1b old"},
	})
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(partial)
	w.Close()
	inJSON := func(count string) *trial {
		return newTrial(t, []string{"PROTOCOL=http/json"},
			answer(200, `{"partialSuccess":{`+count+`,"errorMessage":"too old"}}`, "Content-Type", jsonType))
	}
	for i, tr := range []*trial{
		newTrial(t, nil, answer(200, string(partial), "Content-Type", protobufType)),
		newTrial(t, overGRPC, grpcAnswer(0, grpcFrame(partial, false))),
		newTrial(t, overGRPC, grpcAnswer(0, grpcFrame(zipped.Bytes(), true), "Grpc-Encoding", "gzip")),
		inJSON(`"rejectedDataPoints":"3"`), inJSON(`"rejectedSpans":3`), inJSON(`"rejectedProfiles":"3"`),
	} {
		if receipt, err := tr.Send(t.Context(), Metrics, nil); receipt != (Receipt{3, "too old"}) || err != nil ||
			tr.requests.Load() != 1 {
			t.Errorf("%d: got %v and %v after %d requests", i, receipt, err, tr.requests.Load())
		}
	}
}

func TestSecretsAreSentButNeverShown(t *testing.T) {
	echo := func(status int, format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			token := strings.TrimPrefix(r.Header.Get("X-Auth"), "Bearer ")
			if password != "pa55word" || token != "t0k,en" || r.Header.Get("Tenant") != "x7" ||
				r.Header.Get("General") != "" || r.URL.RawQuery != "key=qu3ry" {
				t.Errorf("the request is %v with %v", r.URL, r.Header)
			}
			text := fmt.Sprint("no such ", token, " ", password, " ", r.Header.Get("Authorization"), " ",
				r.Header.Get("Tenant"), " ", r.URL)
			answer(status, fmt.Sprintf(format, text), "Content-Type", jsonType)(w, r)
		}
	}
	tr := newTrial(t, []string{"HEADERS=general=1", "TRACES_HEADERS=x-auth=Bearer%20t0k%2Cen, tenant = x7"},
		echo(503, "%s"), echo(401, `{"message":%q}`), echo(200, `{"partialSuccess":{"errorMessage":%q}}`))
	_, err := tr.Send(t.Context(), Traces, nil)
	receipt, _ := tr.Send(t.Context(), Traces, nil)
	for _, shown := range append(tr.warnings, fmt.Sprint(err), receipt.Message) {
		if !strings.Contains(shown, "no such *** *** Basic *** *** /v1/traces?***") ||
			strings.Contains(shown, "pa55word") || strings.Contains(shown, "qu3ry") {
			t.Errorf("shown: %s", shown)
		}
	}
}

func TestGRPCCarriesTheRequestAndTheHeaders(t *testing.T) {
	request := marshal(durationpb.New(time.Hour))
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !bytes.Equal(body, grpcFrame(request, false)) || r.Header.Get("Content-Type") != grpcType ||
			!strings.HasPrefix(r.UserAgent(), "goscope/") {
			t.Errorf("the request is %q with %v", body, r.Header)
		}
		_, password, _ := r.BasicAuth()
		// Trailers only, as servers refuse.
		answer(200, "", "Content-Type", grpcType, "Grpc-Status", "16",
			"Grpc-Message", "no%20such "+r.Header.Get("Key")+" "+password)(w, r)
	}
	tr := newTrial(t, []string{"PROTOCOL=grpc", "HEADERS=key=s3cret,content-type=text/plain"}, echo)
	_, err := tr.Send(t.Context(), Traces, request)
	if !strings.Contains(fmt.Sprint(err), "answers UNAUTHENTICATED: no such *** ***\n") {
		t.Errorf("got %v", err)
	}
}
