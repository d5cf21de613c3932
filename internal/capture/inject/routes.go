package inject

// routers has the edit that makes each router say which pattern it has matched. None of them can give a path that a
// client sent. A router of a version that its edit does not fit is left as it is.
var routers = map[string][]edit{
	"github.com/go-chi/chi/v5": {{
		function: "Mux.routeHTTP", call: "h.ServeHTTP", count: 1,
		before: "http.GoscopeRoute(r.Method, rctx.routePattern)",
	}},
	"github.com/gin-gonic/gin": {{
		function: "Engine.handleHTTPRequest", call: "c.Next", count: 1,
		before: "http.GoscopeRoute(c.Request.Method, c.fullPath)",
	}},
	"github.com/labstack/echo/v4": {{
		function: "Echo.add", call: "applyMiddleware", count: 1,
		before: "http.GoscopeRoute(c.Request().Method, c.Path())",
	}},
	"github.com/labstack/echo/v5": {{
		function: "DefaultRouter.Route", call: "c.SetPath", count: 1,
		before: "http.GoscopeRoute(req.Method, rPath)",
	}},
	"github.com/gorilla/mux": {{
		function: "Router.ServeHTTP", call: "handler.ServeHTTP", count: 1,
		before: "if m := match.Route; m != nil && m.regexp.path != nil " +
			"{ http.GoscopeRoute(req.Method, m.regexp.path.template) }",
	}},
	// Its tree does not keep a pattern whole, so each handle takes its own along.
	"github.com/julienschmidt/httprouter": {{
		function: "Router.Handle",
		prologue: "if next := handle; next != nil { handle = func(w http.ResponseWriter, req *http.Request, " +
			"ps Params) { http.GoscopeRoute(method, path); next(w, req, ps) } }",
	}},
	"connectrpc.com/connect": {{function: "Handler.ServeHTTP", prologue: `http.GoscopeRoute("", h.spec.Procedure)`}},
	"google.golang.org/grpc": {
		{function: "Server.processRPC", prologue: grpcRoute, optional: true},
		{function: "Server.processUnaryRPC", prologue: grpcRoute, optional: true},
		{function: "Server.processStreamingRPC", prologue: grpcRoute, optional: true},
	},
}

// grpcRoute leaves out the methods of unknown services.
const grpcRoute = `if info != nil { http.GoscopeRoute("", stream.Method()) }`
