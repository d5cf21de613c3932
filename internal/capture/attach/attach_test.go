package attach

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		":6060":                                "http://localhost:6060/debug/pprof/",
		"shop:6060/":                           "http://shop:6060/debug/pprof/",
		"[::1]:80/debug/pprof":                 "http://[::1]:80/debug/pprof/",
		"https://shop/a/debug/pprof/heap?gc=1": "https://shop/a/debug/pprof/",
		"http://me:pw@shop/admin/?k=v&debug=2#": "http://me:pw@shop/admin/debug/pprof/?k=v " +
			"http://me:pw@shop/admin/?k=v",
		"ftp://shop":                     "",
		"http://me:12/34@shop":           "",
		"me:12#34@shop":                  "",
		"shop/a%40b/debug/pprof?who=a@b": "http://shop/a@b/debug/pprof/?who=a%40b",
		"http://me:p w@":                 "",
	} {
		places, err := ParseURL(address, false)
		if got := strings.Trim(fmt.Sprint(places), "[]"); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %s, %v", address, got, err)
		}
	}
}

func options(t *testing.T, address string, profilers ...recording.FileKind) Options {
	places, err := ParseURL(address, false)
	if err != nil {
		t.Fatal(err)
	}
	return Options{
		Target: Target{Places: places, Timeout: time.Minute}, Dir: filepath.Join(t.TempDir(), "out"),
		Duration: time.Second, MaxBytes: 1 << 30, Profilers: profilers,
	}
}

func TestRefusalsAreQuotedAndLeaveNothing(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		`404 Not Found: "404 page not found"`: http.NotFound,
		`200 OK with a web page: "Sign in"`: func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!DOCTYPE html><title>Sign\n in</title><form>")
		},
		"302 Found, to http://127.0.0.1": func(w http.ResponseWriter,
			r *http.Request) {
			http.Redirect(w, r, "/login", http.StatusFound)
		},
		`text instead of a heap profile: "[31mdenied"`: func(w http.ResponseWriter,
			_ *http.Request) {
			fmt.Fprint(w, "\x1b[31mdenied")
		},
		"exceeds server's WriteTimeout": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "profile duration exceeds server's WriteTimeout", http.StatusBadRequest)
		},
		"dropped the connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(handler)
		opts := options(t, server.URL, recording.Profilers...)
		opts.Duration = time.Hour // a server that has nothing is not waited for
		_, err := Record(t.Context(), opts)
		if _, statErr := os.Stat(opts.Dir); err == nil || !strings.Contains(err.Error(), want) || statErr == nil {
			t.Errorf("got %v, want %q and no folder", err, want)
		}
		server.Close()
	}
}

func TestDroppedCPUProfileIsNotAskedForAgain(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/profile") {
			asked.Add(1)
			panic(http.ErrAbortHandler)
		}
		pprof.Index(w, r)
	}))
	defer server.Close()
	if _, err := Record(t.Context(), options(t, server.URL, recording.KindCPU, recording.KindHeap)); err != nil ||
		asked.Load() != 1 {
		t.Errorf("asked %d times: %v", asked.Load(), err)
	}
}

func TestServersDeathEndsTheWindow(t *testing.T) {
	var server *httptest.Server
	server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/profile") {
			_ = server.Config.Close()
			return
		}
		pprof.Index(w, r)
	}))
	server.Start()
	defer server.Close()
	opts := options(t, server.URL, recording.KindCPU, recording.KindHeap)
	opts.Duration = 24 * time.Hour
	dir, err := Record(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	testenv.ReadFile(t, filepath.Join(dir, recording.PeriodicFile(recording.KindHeap, 0)))
}

func TestSilentServerTimesOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter,
		r *http.Request) {
		<-r.Context().Done()
	}))
	defer server.Close()
	opts := options(t, server.URL, recording.KindHeap)
	opts.Timeout = 50 * time.Millisecond
	if _, err := Record(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "-timeout") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsAreSentAndNeverKept(t *testing.T) {
	secrets := []string{"header-secret", "query-secret", "user-secret", "bWU6dXNlci1zZWNyZXQ=", "path-secret"}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case r.Header.Get("X-Token") != "Token "+secrets[0] || r.FormValue("key") != secrets[1] ||
			password != secrets[2] || len(r.TLS.PeerCertificates) == 0:
			http.Error(w, "who?", http.StatusForbidden)
		case strings.HasSuffix(r.URL.Path, "/cmdline"):
			fmt.Fprint(w, "/bin/shop\x00-password=", secrets[2])
		case strings.HasSuffix(r.URL.Path, "/block"):
			echo := fmt.Sprint("no: ", r.RequestURI, r.Header["X-Token"], r.Header["Authorization"], password)
			http.Error(w, echo, http.StatusTeapot)
		case strings.HasSuffix(r.URL.Path, "/mutex"):
			http.Redirect(w, r, "login", http.StatusFound)
		default:
			pprof.Handler(filepath.Base(r.URL.Path)).ServeHTTP(w, r)
		}
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()

	address := strings.Replace(server.URL, "//", "//me:"+secrets[2]+"@", 1) + "/shop/path-secret?key=" + secrets[1]
	opts := options(t, address, recording.KindHeap, recording.KindBlock, recording.KindMutex, recording.KindMetrics)
	opts.Header = http.Header{"X-Token": {"Token " + secrets[0]}}
	if _, err := Record(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "-ca-cert") ||
		strings.Contains(err.Error(), "secret") {
		t.Errorf("with an unknown authority: %v", err)
	}
	opts.TLS = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: server.TLS.Certificates}
	opts.TLS.RootCAs.AddCert(server.Certificate())
	dir, err := Record(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	manifest := string(testenv.ReadFile(t, filepath.Join(dir, recording.ManifestFile)))
	if !strings.Contains(manifest, `"heap.pprof"`) || !strings.Contains(manifest, "block: the server answered 418") ||
		!strings.Contains(manifest, `"service": "shop"`) {
		t.Errorf("the manifest is %s", manifest)
	}
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		for _, secret := range secrets {
			if err == nil && !entry.IsDir() && strings.Contains(string(testenv.ReadFile(t, path)), secret) {
				t.Errorf("%s holds %s", path, secret)
			}
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}
