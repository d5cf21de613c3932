package wire

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// The protocols.
const (
	httpProtobuf = "http/protobuf"
	httpJSON     = "http/json"
	grpc         = "grpc"
)

// config is how one signal is sent.
type config struct {
	protocol string
	url      *url.URL
	headers  http.Header
	timeout  time.Duration // of one attempt; 0 for none
	gzip     bool
	tls      *tls.Config
}

// settings are the OTEL_EXPORTER_OTLP variables of one signal.
type settings struct {
	getenv func(string) string
	signal Signal
}

const prefix = "OTEL_EXPORTER_OTLP_"

// get returns the signal's own variable, or else the general one. An empty one counts as unset.
func (s settings) get(option string) (name, value string) {
	name = prefix + strings.ToUpper(string(s.signal)) + "_" + option
	value = strings.TrimSpace(s.getenv(name))
	if value != "" {
		return name, value
	}
	return prefix + option, strings.TrimSpace(s.getenv(prefix + option))
}

// Choice checks a variable's value against those allowed, of which the first is the default.
func Choice(name, value string, allowed ...string) (string, error) {
	for _, a := range allowed {
		if value == "" || strings.EqualFold(value, a) {
			return a, nil
		}
	}
	return "", fmt.Errorf("%s is %q\nSet it to one of %s", name, value, strings.Join(allowed, ", "))
}

func (s settings) choice(option string, allowed ...string) (string, error) {
	name, value := s.get(option)
	return Choice(name, value, allowed...)
}

// config takes target, unless it is empty, in place of the variables for endpoints.
func (s settings) config(target string) (*config, error) {
	c := new(config)
	var errs [6]error
	var compression string
	c.protocol, errs[0] = s.choice("PROTOCOL", httpProtobuf, httpJSON, grpc)
	compression, errs[1] = s.choice("COMPRESSION", "none", "gzip")
	c.gzip = compression == "gzip"
	c.url, errs[2] = s.endpoint(target, c.protocol)
	c.headers, errs[3] = s.headers()
	c.timeout, errs[4] = s.timeout()
	if c.url != nil && c.url.Scheme == "https" {
		c.tls, errs[5] = s.tls()
	}
	return c, cmp.Or(errs[:]...)
}

func (s settings) endpoint(target, protocol string) (*url.URL, error) {
	name, value := s.get("ENDPOINT")
	isBase := target != "" || name == prefix+"ENDPOINT"
	switch {
	case target != "":
		name, value = "-o", target
	case value == "" && protocol == grpc:
		value = "http://localhost:4317"
	case value == "":
		value = "http://localhost:4318"
	}
	if protocol == grpc && !strings.Contains(value, "://") {
		insecure, err := s.choice("INSECURE", "false", "true")
		if err != nil {
			return nil, err
		}
		value = map[string]string{"false": "https://", "true": "http://"}[insecure] + value
	}
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		// The value may hold a password.
		return nil, fmt.Errorf("%s is not a URL that OTLP can be sent to\n"+
			"Write it as http://HOST:PORT or https://HOST:PORT", name)
	}
	u.Path = cmp.Or(u.Path, "/")
	switch {
	case protocol == grpc:
		method := "/opentelemetry.proto.collector." + routes[s.signal].method + "/Export"
		u = &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: method}
	case isBase:
		u = u.JoinPath(routes[s.signal].path)
	}
	return u, nil
}

// isForeign reports whether the variables name a server, and u is another.
// A signal without an endpoint goes by those of the other signals.
func (s settings) isForeign(u *url.URL, protocol string) (foreign bool) {
	signals := Signals
	if _, value := s.get("ENDPOINT"); value != "" {
		signals = []Signal{s.signal}
	}
	for _, signal := range signals {
		its := settings{s.getenv, signal}
		if _, value := its.get("ENDPOINT"); value == "" {
			continue
		}
		if named, err := its.endpoint("", protocol); err == nil && serverOf(named) == serverOf(u) {
			return false
		}
		foreign = true
	}
	return foreign
}

func serverOf(u *url.URL) [3]string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), port}
}

// Pairs parses a variable of the form key=value,key=value with percent-encoded values. Its errors quote none of it.
func Pairs(name, list string) (pairs [][2]string, err error) {
	for i, entry := range strings.Split(list, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		key, value, found := strings.Cut(entry, "=")
		key = strings.TrimSpace(key)
		value, err = url.PathUnescape(strings.TrimSpace(value))
		if err != nil || !found || key == "" {
			return nil, fmt.Errorf("entry %d of %s is not of the form key=value\n"+
				"Separate entries with commas, and in a value write a comma as %%2C and %% as %%25", i+1, name)
		}
		pairs = append(pairs, [2]string{key, value})
	}
	return pairs, nil
}

func (s settings) headers() (http.Header, error) {
	name, list := s.get("HEADERS")
	pairs, err := Pairs(name, list)
	headers, token := http.Header{}, regexp.MustCompile("^[-\\w!#$%&'*+.^`|~]+$")
	for i, pair := range pairs {
		if !token.MatchString(pair[0]) || strings.ContainsFunc(pair[1], unicode.IsControl) {
			return nil, fmt.Errorf("entry %d of %s has a character that a header cannot have\n"+
				"Write it as name=value, on one line", i+1, name)
		}
		headers.Add(pair[0], pair[1])
	}
	return headers, err
}

func (s settings) timeout() (time.Duration, error) {
	name, value := s.get("TIMEOUT")
	millis, err := strconv.ParseUint(cmp.Or(value, "10000"), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q\nSet it to a number of milliseconds, or to 0 for no limit", name, value)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

func (s settings) tls() (*tls.Config, error) {
	var pems [3][]byte
	var names [3]string
	for i, option := range []string{"CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"} {
		var file string
		names[i], file = s.get(option)
		if file == "" {
			continue
		}
		var err error
		pems[i], err = os.ReadFile(file)
		if err != nil {
			// The value may be a key, given in place of its file's name.
			return nil, fmt.Errorf("the file that %s names cannot be read: %w\nSet it to the path of a PEM file",
				names[i], cmp.Or(errors.Unwrap(err), os.ErrInvalid))
		}
	}
	c := new(tls.Config)
	if pems[0] != nil {
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(pems[0]) {
			return nil, fmt.Errorf("the file that %s names holds no certificate\nSet it to the path of a PEM file",
				names[0])
		}
	}
	if pems[1] != nil || pems[2] != nil {
		pair, err := tls.X509KeyPair(pems[1], pems[2])
		if err != nil {
			return nil, fmt.Errorf("the client's certificate cannot be used: %w\n"+
				"Set %s and %s to PEM files that belong together", err, names[1], names[2])
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}
