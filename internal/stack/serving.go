package stack

import (
	"regexp"
	"slices"
	"strings"
)

// Phase is where a stack is in the serving of a request.
type Phase uint8

// The phases.
const (
	NoPhase Phase = iota
	// Reading waits for a request on a connection, or reads its head.
	Reading
	// IdleWorker waits to be handed a request that another goroutine has read.
	IdleWorker
	// Starting is in the go statement that gives a request a goroutine of its own.
	Starting
	Handling
	// Flushing sends a part of the answer ahead of the rest.
	Flushing
	// Hijacking takes the connection over, and Finishing comes after the handler. Both end the request.
	Hijacking
	Finishing
)

// serves says what a function does in a server.
type serves struct {
	phase Phase
	// dispatches says that it calls a handler or a middleware, and routes that it chooses one.
	dispatches, routes bool
}

const (
	grpcServer = "google.golang.org/grpc.(*Server)."
	ginNext    = "github.com/gin-gonic/gin.(*Context).Next"
	httpRouter = "github.com/julienschmidt/httprouter.(*Router)."
	xNetHTTP2  = "golang.org/x/net/http2."
)

// servers is the table of servers and routers. A key is a function, which stands for its closures too.
// TestRequests has real servers reach the rows of the current releases.
var servers = map[string]serves{
	"net/http.(*conn).readRequest":               {phase: Reading},
	"net/http.(*connReader).startBackgroundRead": {phase: Handling},
	"net/http.serverHandler.ServeHTTP":           {phase: Handling, dispatches: true},
	"net/http.(*response).FlushError":            {phase: Flushing},
	"net/http.(*conn).hijackLocked":              {phase: Hijacking},
	"net/http.(*response).finishRequest":         {phase: Finishing},
	"net/http.HandlerFunc.ServeHTTP":             {dispatches: true},
	"net/http.(*timeoutHandler).ServeHTTP":       {routes: true},
	"net/http.(*ServeMux).ServeHTTP":             {routes: true},

	// HTTP/2 is in net/http up to Go 1.26, in a package of its own after that, and in x/net.
	"net/http.(*http2serverConn).scheduleHandler":           {phase: Starting},
	"net/http.(*http2serverConn).handlerDone":               {phase: Starting},
	"net/http.(*http2serverConn).runHandler":                {phase: Handling},
	"net/http.(*http2responseWriter).FlushError":            {phase: Flushing},
	"net/http/internal/http2.(*serverConn).scheduleHandler": {phase: Starting},
	"net/http/internal/http2.(*serverConn).handlerDone":     {phase: Starting},
	"net/http/internal/http2.(*serverConn).runHandler":      {phase: Handling},
	"net/http/internal/http2.(*responseWriter).FlushError":  {phase: Flushing},
	xNetHTTP2 + "(*serverConn).scheduleHandler":             {phase: Starting},
	xNetHTTP2 + "(*serverConn).handlerDone":                 {phase: Starting},
	xNetHTTP2 + "(*serverConn).runHandler":                  {phase: Handling},
	xNetHTTP2 + "(*responseWriter).FlushError":              {phase: Flushing},

	grpcServer + "serverWorker":     {phase: IdleWorker},
	grpcServer + "serveStreams":     {phase: Starting},
	grpcServer + "handleStream":     {phase: Handling},
	grpcServer + "processRPC":       {dispatches: true},
	grpcServer + "wrapUnaryHandler": {dispatches: true},

	"google.golang.org/grpc.(*serverStream).SendMsg": {phase: Flushing},

	// Up to v1.85.
	grpcServer + "processUnaryRPC":     {dispatches: true},
	grpcServer + "processStreamingRPC": {dispatches: true},

	"connectrpc.com/connect.(*Handler).ServeHTTP":  {routes: true},
	"github.com/gin-gonic/gin.(*Engine).ServeHTTP": {routes: true},
	ginNext: {routes: true, dispatches: true},
	"github.com/go-chi/chi/v5.(*Mux).ServeHTTP":             {routes: true},
	"github.com/go-chi/chi/v5.(*Mux).routeHTTP":             {routes: true},
	"github.com/go-chi/chi/v5.(*Mux).Mount":                 {routes: true},
	"github.com/go-chi/chi/v5.(*ChainHandler).ServeHTTP":    {routes: true},
	"github.com/gorilla/mux.(*Router).ServeHTTP":            {routes: true},
	httpRouter + "ServeHTTP":                                {routes: true, dispatches: true},
	httpRouter + "Handle":                                   {routes: true, dispatches: true},
	httpRouter + "Handler":                                  {routes: true},
	"github.com/labstack/echo/v4.(*Echo).ServeHTTP":         {routes: true},
	"github.com/labstack/echo/v4.(*Echo).add":               {routes: true, dispatches: true},
	"github.com/labstack/echo/v5.(*Echo).ServeHTTP":         {routes: true},
	"github.com/labstack/echo/v5.(*Echo).buildRouterChains": {routes: true, dispatches: true},
}

var (
	// grpcStub matches the function that protoc's plugin writes for each method.
	grpcStub = remembered(regexp.MustCompile(`\._\w+_\w+_Handler$`).MatchString)
	// connectStub goes by the file, since these closures are named after whoever inlines their function.
	connectStub = remembered(regexp.MustCompile(`connectrpc\.com/connect(@[^/]+)?/handler\.go$`).MatchString)
	enclosing   = remembered(Enclosing)
)

var servesByName = remembered(func(name string) serves {
	if declared := enclosing(name); !grpcStub(declared) {
		return servers[declared]
	}
	return stub
})

// stub is what a generated function does, which calls one method of a service.
var stub = serves{routes: true, dispatches: true}

func (f Frame) serves() serves {
	if strings.HasSuffix(f.File, "/handler.go") && connectStub(f.File) && enclosing(f.Func) != f.Func {
		return stub
	}
	return servesByName(f.Func)
}

// IsServers reports whether a frame is of a known server or router.
func (f Frame) IsServers() bool { return f.serves() != serves{} || f.Func == HTTPConnection }

// Phase returns where the stack is in the serving of a request.
func (s Stack) Phase() Phase {
	phase := NoPhase
	for i, f := range slices.Backward(s) {
		switch here := f.serves().phase; {
		case f.Func == HTTPConnection && i > 0 && s[i-1].Func == "bufio.(*Reader).Peek":
			return Reading
		case here == Starting || here == IdleWorker:
			// These frames lie under other work too, such as the reading of the connection.
			if !slices.ContainsFunc(s[:i], func(inner Frame) bool { return Package(inner.Func) != "runtime" }) {
				return here
			}
		case here == Reading || here == Hijacking || here == Finishing:
			return here
		default:
			phase = max(phase, here)
		}
	}
	return phase
}

// IsInChain reports whether a frame is one of several that a router calls in turn, of which the last is the handler.
func (s Stack) IsInChain(i int) bool { return i+1 < len(s) && s[i+1].Func == ginNext }

// AwaitsNews reports whether a handler waits on a channel for no call or pool, as that of an idle stream does.
func (s Stack) AwaitsNews() bool {
	within := s.WithinHandler()
	return within.Calls("runtime.selectgo", "runtime.chanrecv") && within.Meaning()&^Allocates == 0
}

// ServesGRPCStream reports whether a handler's stack is that of a method with a stream on either side.
func (s Stack) ServesGRPCStream() bool {
	return s.Has(grpcServer+"processStreamingRPC") ||
		s.Has(grpcServer+"processRPC") && !s.Calls(grpcServer+"wrapUnaryHandler")
}

// ShapesServing reports whether a word in the name of a user's method helps to tell a handler from what is around it.
func ShapesServing(method string) bool {
	return "."+method == serveHTTP || isIO("."+method) || slices.Contains(forwarded, method)
}

// IsGRPCStub reports whether a word is the name of the function that protoc's plugin writes for a method.
func IsGRPCStub(name string) bool { return grpcStub("." + name) }

// IsConnectStub reports whether a file is the one of connect's closures that call a handler.
func IsConnectStub(file string) bool { return connectStub(file) }

// ServesGRPC reports whether the stack is in grpc-go's server.
func (s Stack) ServesGRPC() bool { return s.Calls(grpcServer) }
