package wire

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	protobufType = "application/x-protobuf"
	jsonType     = "application/json"
)

func (e *endpoint) overHTTP(signal Signal) attempt {
	return func(ctx context.Context, body []byte) (Receipt, error) {
		header := http.Header{"Content-Type": {protobufType}}
		if e.protocol == httpJSON {
			header.Set("Content-Type", jsonType)
			body = routes[signal].schema().appendJSON(make([]byte, 0, 3*len(body)), body)
		}
		if e.gzip {
			header.Set("Content-Encoding", "gzip")
			body = compress(body)
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
		if err != nil {
			return Receipt{}, err
		}
		request.Header = header
		response, err := e.Do(request)
		if err != nil {
			return Receipt{}, err
		}
		return httpReceipt(response)
	}
}

func compress(body []byte) []byte {
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // nothing here can fail
	_, _ = w.Write(body)
	_ = w.Close()
	return zipped.Bytes()
}

var kindsByStatus = map[int]FailureKind{
	http.StatusTooManyRequests: Busy, http.StatusBadGateway: Busy,
	http.StatusServiceUnavailable: Busy, http.StatusGatewayTimeout: Busy,
	http.StatusBadRequest: BadData, http.StatusRequestEntityTooLarge: BadData,
	http.StatusUnauthorized: Denied, http.StatusForbidden: Denied,
	http.StatusNotFound: Unsupported, http.StatusMethodNotAllowed: Unsupported,
	http.StatusNotImplemented: Unsupported,
}

func hasType(response *http.Response, mediaType string) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), mediaType)
}

func httpReceipt(response *http.Response) (Receipt, error) {
	switch body, _ := io.ReadAll(response.Body); { // it is in memory
	case len(body) == 0:
	case hasType(response, "text/html"):
		return Receipt{}, &Failure{Kind: Refused, text: "answers with a web page, so it is no OTLP endpoint"}
	case hasType(response, protobufType):
		return protobufReceipt(body), nil
	case hasType(response, jsonType):
		return jsonReceipt(body), nil
	}
	return Receipt{}, nil
}

func httpFailure(response *http.Response, body []byte) *Failure {
	status := response.StatusCode
	failure := &Failure{
		Kind: kindsByStatus[status], retryAfter: retryAfter(response.Header.Get("Retry-After")),
		text: strings.TrimSpace(fmt.Sprintf("answers %d %s", status, http.StatusText(status))),
	}
	var fromProtobuf statuspb.Status
	var fromJSON struct{ Message string }
	switch {
	case hasType(response, protobufType) && proto.Unmarshal(body, &fromProtobuf) == nil:
		failure.detail = fromProtobuf.Message
	case json.Unmarshal(body, &fromJSON) == nil && fromJSON.Message != "":
		failure.detail = fromJSON.Message
	case !hasType(response, "text/html"):
		failure.detail = string(body)
	}
	return failure
}

// retryAfter reads seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

var unreadable = Receipt{Message: "the answer cannot be read, so it is not known whether all was taken"}

func protobufReceipt(body []byte) Receipt {
	var response collectorpb.ExportTraceServiceResponse
	if proto.Unmarshal(body, &response) != nil {
		return unreadable
	}
	return receiptOf(&response)
}

// receiptOf serves every signal: their responses differ only in the names of the fields.
func receiptOf(response *collectorpb.ExportTraceServiceResponse) Receipt {
	return Receipt{response.PartialSuccess.GetRejectedSpans(), response.PartialSuccess.GetErrorMessage()}
}

func jsonReceipt(body []byte) Receipt {
	var response struct {
		PartialSuccess struct {
			RejectedSpans, RejectedDataPoints, RejectedProfiles json.Number // quoted or not
			ErrorMessage                                        string
		}
	}
	if json.Unmarshal(body, &response) != nil {
		return unreadable
	}
	p := response.PartialSuccess
	receipt := Receipt{Message: p.ErrorMessage}
	for _, number := range []json.Number{p.RejectedSpans, p.RejectedDataPoints, p.RejectedProfiles} {
		rejected, _ := number.Float64() // two are absent
		receipt.Rejected += int64(min(rejected, 1<<60))
	}
	return receipt
}
