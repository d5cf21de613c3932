package attach

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/plaintext"
)

// server is where net/http/pprof is mounted.
type server struct {
	client *http.Client
	// once has a new connection for each request. When a used one is dropped,
	// net/http asks again, which would profile other seconds than the window's.
	once *http.Client
	// base ends in a slash. It keeps the user's credentials and query.
	base    *url.URL
	header  http.Header
	timeout time.Duration
	secrets []string
}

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
	// Part of such a password would be taken for the host and path, which are shown and kept.
	if strings.Contains(u.EscapedPath()+u.EscapedFragment(), "@") {
		return nil, errors.New("the address has an @ after its host; in a password, write / as %2F and # as %23, and in a path, @ as %40")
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
	const usual = "/debug/pprof/"
	prefix, _, named := strings.Cut(strings.TrimSuffix(u.Path, "/")+"/", usual)
	if prefix = strings.TrimSuffix(prefix, "/"); named || prefix == "" {
		return []*url.URL{at(prefix + usual)}, nil
	}
	return []*url.URL{at(prefix + usual), at(prefix + "/")}, nil
}

func newClient(config *tls.Config, reuse bool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.DisableKeepAlives = config.Clone(), !reuse
	return &http.Client{
		Transport: transport,
		// Following one would take the credentials elsewhere, and usually to a login page.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func newServer(base *url.URL, header http.Header, config *tls.Config, timeout time.Duration) *server {
	s := &server{base: base, header: header, timeout: timeout, client: newClient(config, true), once: newClient(config, false)}
	values := slices.Concat(slices.Collect(maps.Values(header))...)
	for _, value := range slices.Concat(slices.Collect(maps.Values(base.Query()))...) {
		values = append(values, value, url.QueryEscape(value))
	}
	if user := base.User; user != nil {
		password, _ := user.Password()
		values = append(values, cmp.Or(password, user.Username()), base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	for _, value := range values {
		s.secrets = append(append(s.secrets, value), strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ;=,", r) })...)
	}
	const shortest = 4 // a shorter word would be found in innocent text
	s.secrets = slices.DeleteFunc(s.secrets, func(secret string) bool { return len(secret) < shortest })
	slices.SortFunc(s.secrets, func(a, b string) int { return len(b) - len(a) })
	return s
}

func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// scrub takes credentials out of what a server said, since it may repeat the request.
func (s *server) scrub(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, "(hidden)")
	}
	return text
}

// refusal is an answer that is not what was asked for.
type refusal struct {
	status int
	words  string
}

func (r *refusal) Error() string { return r.words }

func isNotFound(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == http.StatusNotFound
}

// get passes the body of a good answer to read. The server is meant to take so long.
func (s *server) get(ctx context.Context, name string, query url.Values, takes time.Duration, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, takes+s.timeout, fmt.Errorf("the server took more than the %v of -timeout", s.timeout))
	defer cancel()
	u, all := s.base.JoinPath(name), s.base.Query()
	maps.Copy(all, query)
	u.RawQuery = all.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return s.explain(ctx, err)
	}
	maps.Copy(request.Header, s.header)
	request.Host = cmp.Or(s.header.Get("Host"), request.Host)
	client := s.client
	if takes > 0 {
		client = s.once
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
	if to, err := response.Location(); err == nil {
		return &refusal{response.StatusCode, words + ", to " + s.scrub(public(to))}
	}
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		if words += " with a web page"; pageTitle.Match(body) {
			body = pageTitle.FindSubmatch(body)[1]
		}
		body = pageTags.ReplaceAll(body, []byte(" "))
	}
	if text := s.quote(body); text != `""` {
		words += ": " + text
	}
	return &refusal{response.StatusCode, words}
}

func (s *server) quote(body []byte) string {
	const most = 160
	runes := []rune(plaintext.Clean(strings.Join(strings.Fields(s.scrub(string(body))), " ")))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return `"` + string(runes) + `"`
}
