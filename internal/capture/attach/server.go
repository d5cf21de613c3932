package attach

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// server is where net/http/pprof is mounted.
type server struct {
	pooled *http.Transport
	// once has a new connection for each request. When a used one is dropped,
	// net/http asks again, which would profile other seconds than the window's.
	once *http.Transport
	// stoppable is like once, but without HTTP/2, in which a client cannot hang up and still listen.
	stoppable *http.Transport
	// base ends in a slash. It keeps the user's credentials and query.
	base    *url.URL
	header  http.Header
	tooSlow error
	secrets
}

const usualPath = "/debug/pprof/"

// ParseURL returns the places where an address may have its profiles, the likeliest first.
func ParseURL(address string, secure bool) ([]*url.URL, error) {
	if strings.HasPrefix(address, ":") {
		address = "localhost" + address
	}
	if !strings.Contains(address, "://") {
		address = map[bool]string{false: "http://", true: "https://"}[secure] + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// Without the address, which may hold a password.
		return nil, errors.New("the address is neither host:port nor an http or https URL")
	}
	// Part of such a password would be taken for the host, which is shown and kept.
	if strings.Contains(u.EscapedPath()+u.EscapedFragment(), "@") {
		return nil, errors.New("the address has an @ after its host; in a password, write / as %2F and # as %23, " +
			"and in a path, @ as %40")
	}
	query := u.Query()
	for _, own := range []string{"seconds", "debug", "gc"} {
		query.Del(own)
	}
	u.RawQuery, u.Fragment, u.RawPath = query.Encode(), "", ""
	at := func(path string) *url.URL {
		place := *u
		place.Path = path
		return &place
	}
	prefix, _, named := strings.Cut(strings.TrimSuffix(u.Path, "/")+"/", usualPath)
	prefix = strings.TrimSuffix(prefix, "/")
	if named || prefix == "" {
		return []*url.URL{at(prefix + usualPath)}, nil
	}
	return []*url.URL{at(prefix + usualPath), at(prefix + "/")}, nil
}

func newTransport(config *tls.Config, reuse bool) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.DisableKeepAlives, transport.Proxy = config.Clone(), !reuse, proxyFor
	return transport
}

// proxyFor follows the environment, as curl and 'go tool pprof' do. net/http spares loopback addresses, but not
// 0.0.0.0 and ::, which servers print as theirs and which to a proxy would mean its own machine.
func proxyFor(request *http.Request) (*url.URL, error) {
	host := request.URL.Hostname()
	if net.ParseIP(host).IsUnspecified() || strings.EqualFold(host, "localhost") {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

// route names the proxy, if there is one: its refusals look like the server's.
func (s *server) route() string {
	proxy, _ := proxyFor(&http.Request{URL: s.base}) // a bad setting fails each request, which says so
	if proxy == nil {
		return ""
	}
	return fmt.Sprintf(" (through the proxy %s; set NO_PROXY to go without)", proxy.Host)
}

func newServer(base *url.URL, header http.Header, config *tls.Config, timeout time.Duration) *server {
	s := &server{
		base: base, header: header, secrets: secretsOf(base, header),
		tooSlow: fmt.Errorf("the server took more than its share of the %v of -timeout", timeout),
		pooled:  newTransport(config, true), once: newTransport(config, false), stoppable: newTransport(config, false),
	}
	s.stoppable.Protocols = new(http.Protocols)
	s.stoppable.Protocols.SetHTTP1(true)
	return s
}

// refusal is an answer that is not what was asked for.
type refusal struct {
	status  int
	words   string
	byPprof bool // and not by something in front of it
}

func (r *refusal) Error() string { return r.words }

func isNotFound(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == http.StatusNotFound
}

// ask is a request for one of the server's files.
type ask struct {
	name  string
	query url.Values
	via   *http.Transport // nil for a connection that is used again
}

// get passes the body of a good answer to read. It follows no redirect,
// which would take the credentials elsewhere, and usually to a login page.
func (s *server) get(ctx context.Context, a ask, read func(io.Reader) error) error {
	u, all := s.base.JoinPath(a.name), s.base.Query()
	maps.Copy(all, a.query)
	u.RawQuery = all.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return s.explain(ctx, err)
	}
	maps.Copy(request.Header, s.header)
	request.Host = cmp.Or(s.header.Get("Host"), request.Host)
	client := http.Client{
		Transport:     cmp.Or(a.via, s.pooled),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return s.explain(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return s.refusalOf(response)
	}
	return s.explain(ctx, read(response.Body))
}

// explain drops the URL that net/http puts in its errors.
func (s *server) explain(ctx context.Context, err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errDropped
	}
	return err
}

var errDropped = errors.New("the server dropped the connection")

var (
	pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.+?)</title>`)
	pageTags  = regexp.MustCompile(`(?s)<[^>]*>`)
)

func (s *server) refusalOf(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status says enough
	words := fmt.Sprintf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	byPprof := response.Header.Get("X-Go-Pprof") != ""
	if to, err := response.Location(); err == nil {
		to = &url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}
		return &refusal{response.StatusCode, words + ", to " + s.scrub(to.String()), byPprof}
	}
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		words += " with a web page"
		if pageTitle.Match(body) {
			body = pageTitle.FindSubmatch(body)[1]
		}
		body = pageTags.ReplaceAll(body, []byte(" "))
	}
	if text := s.quote(body); text != `""` {
		words += ": " + text
	}
	if response.StatusCode == http.StatusNotFound && !byPprof {
		words += "; mount all of net/http/pprof's handlers there, or use 'goscope build' and -pid"
	}
	return &refusal{response.StatusCode, words, byPprof}
}

func (s *server) quote(body []byte) string {
	const most = 160
	line := plaintext.Clean(strings.Join(strings.Fields(s.scrub(string(body))), " "))
	return `"` + plaintext.Cut(line, most, "…") + `"`
}
