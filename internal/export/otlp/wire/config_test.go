package wire

import (
	"strings"
	"testing"
	"time"
)

// variables takes NAME=value, without the prefix.
func variables(list ...string) func(string) string {
	return func(name string) string {
		for _, entry := range list {
			if value, ok := strings.CutPrefix(prefix+entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

// These tests send nothing.
func TestEndpoints(t *testing.T) {
	const method = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
	for _, test := range []struct {
		signal            Signal
		target, env, want string
	}{
		{Traces, "", "", "http://localhost:4318/v1/traces"},
		{Traces, "", "PROTOCOL=grpc", "http://localhost:4317" + method},
		{
			Metrics, "", "ENDPOINT=https://a.test/base/ TRACES_ENDPOINT=http://b.test METRICS_ENDPOINT=",
			"https://a.test/base/v1/metrics",
		},
		{Profiles, "", "ENDPOINT=http://a.test:1/base?k=v", "http://a.test:1/base/v1development/profiles?k=v"},
		{Traces, "", "ENDPOINT=http://a.test TRACES_ENDPOINT=http://b.test", "http://b.test/"},
		{Profiles, "", "PROFILES_ENDPOINT=http://b.test/as/is/", "http://b.test/as/is/"},
		{Traces, "http://c.test", "TRACES_ENDPOINT=http://b.test", "http://c.test/v1/traces"},
		{Traces, "", "TRACES_PROTOCOL=GRPC PROTOCOL=http/json ENDPOINT=a.test:1", "https://a.test:1" + method},
		{Traces, "", "PROTOCOL=grpc ENDPOINT=a.test:1 INSECURE=TRUE", "http://a.test:1" + method},
		{Traces, "", "PROTOCOL=grpc ENDPOINT=https://a.test:1/x INSECURE=true", "https://a.test:1" + method},
	} {
		c, err := settings{variables(strings.Fields(test.env)...), test.signal}.config(test.target)
		if err != nil || c.url.String() != test.want || c.timeout != 10*time.Second {
			t.Errorf("%+v: got %+v, %v", test, c, err)
		}
	}
}

func TestHeadersStayWithTheirServer(t *testing.T) {
	for env, want := range map[string]bool{
		"":                                           true,
		"ENDPOINT=https://A.test:443/base":           true,
		"ENDPOINT=a.test:443 PROTOCOL=grpc":          true,
		"ENDPOINT=https://b.test":                    false,
		"ENDPOINT=https://a.test:4318":               false,
		"ENDPOINT=http://a.test:443":                 false,
		"ENDPOINT=%":                                 false,
		"METRICS_ENDPOINT=https://b.test":            false,
		"METRICS_ENDPOINT=https://a.test/v1/metrics": true,
		"ENDPOINT=https://a.test TRACES_ENDPOINT=https://b.test": false,
		"ENDPOINT=https://b.test TRACES_ENDPOINT=https://a.test": true,
	} {
		var warnings []string
		getenv := variables(strings.Fields("HEADERS=key=s3cret " + env)...)
		warn := func(w string) { warnings = append(warnings, w) }
		client, err := NewClient("https://a.test", []Signal{Traces}, getenv, warn)
		if err != nil {
			t.Fatal(err)
		}
		if sent := client.endpoints[Traces].headers.Get("key") != ""; sent != want || sent == (len(warnings) > 0) {
			t.Errorf("with %q the key is sent: %v; the warnings are %q", env, sent, warnings)
		}
	}
}

func TestBadVariables(t *testing.T) {
	for setting, want := range map[string]string{
		"PROTOCOL=udp":                 `PROTOCOL is "udp"`,
		"TRACES_COMPRESSION=zstd":      `TRACES_COMPRESSION is "zstd"`,
		"TIMEOUT=10s":                  "milliseconds",
		"ENDPOINT=a.test:4318":         "not a URL",
		"ENDPOINT=http://u:s3cret@a b": "not a URL",
		"HEADERS=a=b,Bearer s3cret":    "entry 2",
		"HEADERS=a=s3cret%zz":          "entry 1",
		"HEADERS=Key: s3cret==":        "a header cannot have",
		"HEADERS=a=s3cret%0Ab":         "a header cannot have",
		"CLIENT_KEY=s3cret":            "CLIENT_KEY names cannot be read",
		"CERTIFICATE=config.go":        "holds no certificate",
		"CLIENT_CERTIFICATE=config.go": "belong together",
	} {
		_, err := settings{variables(setting, "ENDPOINT=https://a.test"), Traces}.config("")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}
