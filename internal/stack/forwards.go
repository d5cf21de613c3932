package stack

import (
	"slices"
	"strings"
)

var forwarded = []string{"Read", "Write", "Flush", "RoundTrip"}

// Forwards reports whether a frame hands a call on to the same method of Go's network
// code, as that of a wrapped connection, body, ResponseWriter or Transport does.
func (s Stack) Forwards(i int) bool {
	// All between a Client and its Transport wraps that, under whatever names.
	const client, transport = "net/http.send", "net/http.(*Transport).RoundTrip"
	if s[:i].Has(transport) && !s[:i].Has(client) && s[i:].Has(client) {
		return true
	}
	method := methodOf(s[i].Func)
	if !slices.Contains(forwarded, method) {
		return false
	}
	for _, callee := range slices.Backward(s[:i]) {
		if methodOf(callee.Func) != method {
			break
		}
		if slices.Contains([]string{"net", "net/http", "crypto/tls"}, Package(callee.Func)) {
			return true
		}
	}
	return false
}

func methodOf(function string) string { return function[strings.LastIndexByte(function, '.')+1:] }
