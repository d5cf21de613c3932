package wire

import (
	"encoding/json"
	"fmt"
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

func (e *endpoint) prepareHTTP(header http.Header) {
	header.Set("Content-Type", protobufType)
	if e.protocol == httpJSON {
		header.Set("Content-Type", jsonType)
	}
	if e.gzip {
		header.Set("Content-Encoding", "gzip")
	}
}

var kindsByStatus = map[int]FailureKind{
	http.StatusTooManyRequests: Busy, http.StatusBadGateway: Busy, http.StatusServiceUnavailable: Busy, http.StatusGatewayTimeout: Busy,
	http.StatusBadRequest: BadData, http.StatusRequestEntityTooLarge: BadData,
	http.StatusUnauthorized: Denied, http.StatusForbidden: Denied,
	http.StatusNotFound: Unsupported, http.StatusMethodNotAllowed: Unsupported, http.StatusNotImplemented: Unsupported,
}

func hasType(response *http.Response, mediaType string) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), mediaType)
}

func interpretHTTP(response *http.Response, body []byte) (Receipt, *Failure) {
	switch {
	case response.StatusCode/100 != 2:
		return Receipt{}, httpFailure(response, body)
	case len(body) == 0:
		return Receipt{}, nil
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
	failure := &Failure{
		Kind: kindsByStatus[response.StatusCode], retryAfter: retryAfter(response.Header.Get("Retry-After")),
		text: strings.TrimSpace(fmt.Sprintf("answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))),
	}
	var status statuspb.Status
	var fromJSON struct{ Message string }
	switch {
	case hasType(response, protobufType) && proto.Unmarshal(body, &status) == nil:
		failure.detail = status.Message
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

// protobufReceipt serves every signal: their responses differ only in the names of the fields.
func protobufReceipt(body []byte) Receipt {
	var response collectorpb.ExportTraceServiceResponse
	if proto.Unmarshal(body, &response) != nil {
		return unreadable
	}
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
