package main

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/mux"
	"github.com/julienschmidt/httprouter"
	echo4 "github.com/labstack/echo/v4"
	echo5 "github.com/labstack/echo/v5"
)

func chiRouter() http.Handler {
	r := chi.NewRouter()
	r.Use(middleware.Recoverer, logging)
	r.Get("/chi/quick", quick)
	r.With(middleware.NoCache, logging).Get("/chi/with", chiWith)
	r.Route("/chi/users", func(r chi.Router) {
		r.Use(logging)
		r.Get("/", chiList)
		r.Route("/{id}", func(r chi.Router) {
			r.Get("/", chiUser)
			r.Post("/orders", chiOrder)
		})
	})
	mounted := http.NewServeMux()
	mounted.HandleFunc("GET /chi/mounted/{id}", chiMounted)
	r.Mount("/chi/mounted", mounted)
	r.Mount("/debug", middleware.Profiler())
	return r
}

func playChi() {
	s := serve(chiRouter())
	s.ask("GET /chi/quick", "GET /chi/with", "GET /chi/users", "GET /chi/users/",
		"GET /chi/users/madeup", "POST /chi/users/madeup/orders", "GET /chi/mounted/madeup",
		"GET /madeup", "MADEUP /chi/with")
	s.ask("GET /debug/pprof/heap")
}

func chiWith(http.ResponseWriter, *http.Request)    { work() }
func chiList(http.ResponseWriter, *http.Request)    { work() }
func chiUser(http.ResponseWriter, *http.Request)    { work() }
func chiOrder(http.ResponseWriter, *http.Request)   { work() }
func chiMounted(http.ResponseWriter, *http.Request) { work() }

func ginRouter() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(gin.LoggerWithWriter(logger.Writer()), gin.Recovery())
	group := r.Group("/gin", ginWithoutNext)
	group.GET("/users/:id", ginUser)
	group.GET("/quick", func(*gin.Context) {})
	group.Group("/admin", ginWithNext).POST("/orders", new(shop).ginOrder)
	group.GET("/wrapped", gin.WrapF(ginWrapped))
	return r
}

func playGin() {
	serve(ginRouter()).ask("GET /gin/users/madeup", "GET /gin/quick", "POST /gin/admin/orders", "GET /gin/wrapped",
		"GET /madeup", "GET /gin/users/madeup/")
}

func ginWithNext(c *gin.Context) {
	c.Next()
	logger.Print("after")
}

func ginWithoutNext(*gin.Context)                   { work() }
func ginUser(*gin.Context)                          { work() }
func (*shop) ginOrder(*gin.Context)                 { work() }
func ginWrapped(http.ResponseWriter, *http.Request) { work() }

func echo4Router() http.Handler {
	e := echo4.New()
	e.Use(echoLogging[echo4.HandlerFunc])
	e.GET("/echo4/quick", func(echo4.Context) error { return nil })
	e.GET("/echo4/plain", echo4Plain)
	group := e.Group("/echo4/users", echo4Auth)
	group.GET("/:id", echo4User)
	group.POST("/:id", new(shop).echo4Order)
	return e
}

func playEcho4() {
	serve(echo4Router()).ask("GET /echo4/quick", "GET /echo4/plain", "GET /echo4/users/madeup",
		"POST /echo4/users/madeup", "GET /madeup")
}

func echo5Router() http.Handler {
	e := echo5.New()
	e.Use(echoLogging[echo5.HandlerFunc])
	e.GET("/echo5/quick", func(*echo5.Context) error { return nil })
	e.GET("/echo5/plain", echo5Plain)
	group := e.Group("/echo5/users", echo5Auth)
	group.GET("/:id", echo5User)
	group.POST("/:id", new(shop).echo5Order)
	return e
}

func playEcho5() {
	serve(echo5Router()).ask("GET /echo5/quick", "GET /echo5/plain", "GET /echo5/users/madeup",
		"POST /echo5/users/madeup", "GET /madeup")
}

func echoLogging[H ~func(C) error, C any](next H) H {
	return func(c C) error {
		defer logger.Print("after")
		return next(c)
	}
}

func echo4Auth(next echo4.HandlerFunc) echo4.HandlerFunc {
	return func(c echo4.Context) error {
		work()
		return next(c)
	}
}

func echo5Auth(next echo5.HandlerFunc) echo5.HandlerFunc {
	return func(c *echo5.Context) error {
		work()
		return next(c)
	}
}

func echo4Plain(echo4.Context) error          { work(); return nil }
func echo4User(echo4.Context) error           { work(); return nil }
func (*shop) echo4Order(echo4.Context) error  { work(); return nil }
func echo5Plain(*echo5.Context) error         { work(); return nil }
func echo5User(*echo5.Context) error          { work(); return nil }
func (*shop) echo5Order(*echo5.Context) error { work(); return nil }

func gorillaRouter() http.Handler {
	r := mux.NewRouter()
	r.Use(logging)
	r.HandleFunc("/gorilla/quick", quick)
	r.PathPrefix("/gorilla/users").Subrouter().HandleFunc("/{id:[a-z]{2,9}}", gorillaUser).Methods("GET")
	return r
}

func playGorilla() {
	serve(gorillaRouter()).ask("GET /gorilla/quick", "GET /gorilla/users/madeup",
		"GET /madeup", "MADEUP /gorilla/users/madeup", "GET /gorilla//madeup")
}

func gorillaUser(http.ResponseWriter, *http.Request) { work() }

func playHTTPRouter() {
	r := httprouter.New()
	r.HandlerFunc("GET", "/httprouter/quick", quick)
	r.GET("/httprouter/users/:id", httpRouterUser)
	r.Handler("POST", "/httprouter/orders", logging(http.HandlerFunc(httpRouterOrder)))
	r.GET("/httprouter/called", func(http.ResponseWriter, *http.Request, httprouter.Params) {})
	called, _, _ := r.Lookup("GET", "/httprouter/called")
	called(nil, nil, nil) // as a test may
	serve(logging(r)).ask("GET /httprouter/quick", "GET /httprouter/users/madeup", "POST /httprouter/orders",
		"GET /madeup")
}

func httpRouterUser(http.ResponseWriter, *http.Request, httprouter.Params) { work() }
func httpRouterOrder(http.ResponseWriter, *http.Request)                   { work() }
