package wire

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Failure is why a request was not taken.
type Failure struct {
	Kind         FailureKind
	text, detail string
	retryAfter   time.Duration
}

// FailureKind says what follows from a failure.
type FailureKind int

// The kinds of failure.
const (
	Refused     FailureKind = iota // for a reason that the next request would meet too
	BadData                        // only this request is at fault
	Unsupported                    // the server does not take the signal
	Denied
	Insecure
	Busy
	Unreachable
)

func (f *Failure) transient() bool { return f.Kind == Busy || f.Kind == Unreachable }

var advice = map[FailureKind]string{
	Refused:     "Check the endpoint and " + prefix + "PROTOCOL, and see the server's log",
	BadData:     "See the server's log",
	Unsupported: "Check the endpoint's path, or choose what the server takes with -signals",
	Denied:      "Give the server's credentials in " + prefix + "HEADERS",
	Insecure:    "Check the URL's scheme, and " + prefix + "CERTIFICATE, _CLIENT_CERTIFICATE and _CLIENT_KEY",
	Busy:        "Try again later",
	Unreachable: "Check that a server listens there and speaks " + prefix + "PROTOCOL, or write a file with -o FILE",
}

func (f *Failure) Error() string { return f.text + "\n" + advice[f.Kind] }

func networkFailure(err error) *Failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted, notTLS, errors.Is(err, http.ErrSchemeMismatch), op != nil && op.Op == "remote error": // a TLS alert
		return &Failure{Kind: Insecure, text: "cannot be reached securely", detail: err.Error()}
	case strings.Contains(err.Error(), "malformed HTTP response"):
		return &Failure{Kind: Refused, text: "does not answer in HTTP/1, and may expect gRPC"}
	case strings.Contains(err.Error(), "readLoopPeekFailLocked: %!w(<nil>)"):
		// Those are net/http's words for an answer before the request.
		return &Failure{Kind: Unreachable, text: "spoke before it was asked, as a gRPC server does"}
	case strings.Contains(err.Error(), "looked like an HTTP/1.1 header"):
		return &Failure{Kind: Refused, text: "does not answer in gRPC"}
	}
	return &Failure{Kind: Unreachable, text: "gives no answer", detail: err.Error()}
}
