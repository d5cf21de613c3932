package wire

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// address is the URL without credentials or query, and for gRPC without the method.
func (c *config) address() string {
	address := c.url.Scheme + "://" + c.url.Host
	if c.protocol != grpc {
		address += c.url.EscapedPath()
	}
	return plaintext.Clean(address)
}

// secrets lists what a server might quote back: the values of headers, their parts, and what is hidden in the URL.
func (c *config) secrets() (secrets []string) {
	for _, values := range c.headers {
		for _, value := range values {
			secrets = append(secrets, value)
			if _, credentials, ok := strings.Cut(value, " "); ok {
				secrets = append(secrets, strings.TrimSpace(credentials))
				if decoded, err := base64.StdEncoding.DecodeString(credentials); err == nil {
					_, password, _ := strings.Cut(string(decoded), ":")
					secrets = append(secrets, password)
				}
			}
		}
	}
	if user := c.url.User; user != nil {
		password, _ := user.Password()
		secrets = append(secrets, user.Username(), password,
			base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	for _, values := range c.url.Query() {
		secrets = append(secrets, values...)
	}
	secrets = append(secrets, c.url.RawQuery)
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// printable makes a server's or the network's text fit for a message.
func (c *config) printable(text string) string {
	const hidden, shortSecret, most = "***", 4, 300
	text = plaintext.Clean(text)
	for _, secret := range c.secrets() {
		secret = plaintext.Clean(secret)
		switch {
		case len(secret) >= shortSecret:
			text = strings.ReplaceAll(text, secret, hidden)
		case secret != "": // only as a word: a tenant "1" is not in 127.0.0.1
			word := regexp.MustCompile(`(^|[^\w.])` + regexp.QuoteMeta(secret) + `($|\W)`)
			text = word.ReplaceAllString(text, "${1}"+hidden+"${2}")
		}
	}
	return plaintext.Cut(strings.TrimSpace(text), most, "...")
}
