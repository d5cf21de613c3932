package wire

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
)

// A unary gRPC call is a POST over HTTP/2, which net/http can make. That spares every goscope command the size and the start-up of grpc-go.

const (
	grpcType        = "application/grpc"
	grpcFrameHeader = 5 // whether the message is compressed, and its length
)

func grpcFrame(message []byte, compressed bool) []byte {
	frame := make([]byte, 1, grpcFrameHeader+len(message))
	if compressed {
		frame[0] = 1
	}
	return append(binary.BigEndian.AppendUint32(frame, uint32(len(message))), message...)
}

func (e *endpoint) prepareGRPC(header http.Header) {
	header.Set("Content-Type", grpcType)
	header.Set("Te", "trailers")
	header.Set("Grpc-Accept-Encoding", "gzip")
	if e.gzip {
		header.Set("Grpc-Encoding", "gzip")
	}
	if e.timeout > 0 {
		header.Set("Grpc-Timeout", fmt.Sprintf("%dm", min(e.timeout.Milliseconds(), 99_999_999)))
	}
}

var kindsByCode = map[code.Code]FailureKind{
	code.Code_CANCELLED: Busy, code.Code_DEADLINE_EXCEEDED: Busy, code.Code_ABORTED: Busy,
	code.Code_OUT_OF_RANGE: Busy, code.Code_UNAVAILABLE: Busy, code.Code_DATA_LOSS: Busy,
	code.Code_INVALID_ARGUMENT: BadData, code.Code_RESOURCE_EXHAUSTED: BadData,
	code.Code_UNAUTHENTICATED: Denied, code.Code_PERMISSION_DENIED: Denied,
	code.Code_UNIMPLEMENTED: Unsupported,
}

func interpretGRPC(response *http.Response, body []byte) (Receipt, *Failure) {
	// An answer without a message has its trailers among its headers.
	trailer := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	number, err := strconv.ParseInt(trailer("Grpc-Status"), 10, 32)
	switch {
	case err != nil && response.StatusCode != http.StatusOK: // from a proxy
		return Receipt{}, httpFailure(response, body)
	case err != nil:
		return Receipt{}, &Failure{Kind: Refused, text: "does not answer in gRPC"}
	case code.Code(number) == code.Code_OK:
		return grpcReceipt(body), nil
	}
	status := code.Code(number)
	failure := &Failure{Kind: kindsByCode[status], text: "answers " + status.String(), detail: trailer("Grpc-Message")}
	if decoded, err := url.PathUnescape(failure.detail); err == nil {
		failure.detail = decoded
	}
	var recovers bool
	failure.retryAfter, recovers = retryInfo(trailer("Grpc-Status-Details-Bin"))
	if recovers && status == code.Code_RESOURCE_EXHAUSTED {
		failure.Kind = Busy
	}
	return Receipt{}, failure
}

func grpcReceipt(frame []byte) Receipt {
	if len(frame) < grpcFrameHeader {
		return unreadable
	}
	message := frame[grpcFrameHeader:]
	if frame[0] != 0 {
		unzipped, err := gzip.NewReader(bytes.NewReader(message))
		if err == nil {
			message, err = io.ReadAll(io.LimitReader(unzipped, maxResponse))
		}
		if err != nil {
			return unreadable
		}
	}
	return protobufReceipt(message)
}

func retryInfo(details string) (delay time.Duration, found bool) {
	var status statuspb.Status
	encoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(details, "="))
	if err != nil || proto.Unmarshal(encoded, &status) != nil {
		return 0, false
	}
	for _, detail := range status.Details {
		if info := new(errdetails.RetryInfo); detail.UnmarshalTo(info) == nil {
			return info.RetryDelay.AsDuration(), true
		}
	}
	return 0, false
}
