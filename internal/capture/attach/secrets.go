package attach

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const hidden = "(hidden)"

// secrets are what lets a request in. The path before /debug/pprof counts, since many servers have no other guard.
type secrets struct {
	credentials []string
	all         []string // the longest first
}

func secretsOf(base *url.URL, header http.Header) secrets {
	values := slices.Concat(slices.Collect(maps.Values(header))...)
	for _, value := range slices.Concat(slices.Collect(maps.Values(base.Query()))...) {
		values = append(values, value, url.QueryEscape(value))
	}
	if user := base.User; user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		values = append(values, cmp.Or(password, user.Username()), basic)
	}
	s := secrets{credentials: withWords(values, " ;=,")}
	prefix := prefixOf(base)
	escaped := (&url.URL{Path: prefix}).EscapedPath()
	paths := []string{prefix, escaped, strings.ReplaceAll(url.QueryEscape(prefix), "%2F", "/")}
	s.all = slices.Concat(s.credentials, slices.DeleteFunc(withWords(paths, "/"), func(word string) bool {
		return strings.Contains(usualPath, word)
	}))
	slices.SortFunc(s.all, func(a, b string) int { return len(b) - len(a) })
	return s
}

// withWords returns some values and their parts, less those so short that they would be found in innocent text.
func withWords(values []string, separators string) (all []string) {
	const shortest = 4
	for _, value := range values {
		all = append(all, strings.TrimPrefix(value, "/"))
		isSeparator := func(r rune) bool { return strings.ContainsRune(separators, r) }
		all = append(all, strings.FieldsFunc(value, isSeparator)...)
	}
	return slices.DeleteFunc(all, func(word string) bool { return len(word) < shortest })
}

// prefixOf returns the part of a place's path that is the user's own choice.
func prefixOf(place *url.URL) string {
	return strings.TrimSuffix(strings.TrimSuffix(place.Path, usualPath), "/")
}

// public returns what may be shown and kept of a place.
func public(place *url.URL) string {
	return (&url.URL{Scheme: place.Scheme, Host: place.Host}).String() + publicPath(place)
}

func publicPath(place *url.URL) string {
	if prefix := prefixOf(place); prefix != "" {
		return "/" + hidden + strings.TrimPrefix(place.Path, prefix)
	}
	return place.Path
}

// scrub takes the secrets out of what a server said, since it may repeat the request.
func (s secrets) scrub(text string) string {
	for _, secret := range s.all {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}

func (s secrets) hasCredential(text string) bool {
	return slices.ContainsFunc(s.credentials, func(secret string) bool { return strings.Contains(text, secret) })
}
