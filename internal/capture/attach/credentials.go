package attach

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// ErrHeader does not quote the header, which may be a secret.
var ErrHeader = errors.New("-header takes 'Name: value', or @FILE with one on each line")

var headerLine = regexp.MustCompile(`^([\w!#$%&'*+.^|~-]+):[ \t]*([^\x00-\x1f\x7f]*)$`)

// ParseHeaders reads values of the form 'Name: value', or @FILE.
func ParseHeaders(values []string) (http.Header, error) {
	header := http.Header{}
	for _, text := range values {
		if name, ok := strings.CutPrefix(text, "@"); ok {
			var err error
			text, err = plaintext.ReadFile(name)
			if err != nil {
				return nil, fmt.Errorf("-header: %w", err)
			}
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if match := headerLine.FindStringSubmatch(line); match != nil {
				header.Add(match[1], match[2])
			} else if line != "" {
				return nil, ErrHeader
			}
		}
	}
	return header, nil
}

// The flags that name PEM files.
const (
	CACertFlag = "ca-cert"
	CertFlag   = "cert"
	KeyFlag    = "key"
)

// LoadTLS takes the names of PEM files by their flags. The key may also be in the certificate's file.
func LoadTLS(files map[string]string, insecure bool) (*tls.Config, error) {
	pems := map[string]string{}
	for _, flag := range slices.Sorted(maps.Keys(files)) {
		text, err := plaintext.ReadFile(files[flag])
		if err != nil {
			return nil, fmt.Errorf("-%s: %w", flag, err)
		}
		pems[flag] = text
	}
	config := &tls.Config{InsecureSkipVerify: insecure}
	if authority, ok := pems[CACertFlag]; ok {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			return nil, fmt.Errorf("-ca-cert: %s holds no PEM certificate", files[CACertFlag])
		}
	}
	if cert, ok := pems[CertFlag]; ok {
		pair, err := tls.X509KeyPair([]byte(cert), []byte(pems[KeyFlag]+"\n"+cert))
		if err != nil {
			return nil, fmt.Errorf("-cert and -key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
