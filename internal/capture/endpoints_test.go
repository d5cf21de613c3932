//go:build linux || darwin

package capture_test

// endpoint is some of the requests that testdata/servers makes.
type endpoint struct {
	// route is "" if no router matches, and handler is "" if it is too quick to show.
	route, handler string
	count          int64
	// facts has "grpc" and "streams", and "marked" if the program begins the task. With "named", it names it too.
	facts string
}

// In a handler's name, ".func" stands for any closure of that function.
var endpoints = []endpoint{
	{"GET /mux/function/{id}", "muxFunction", 3, ""},
	{"/mux/any/{id}", "muxAnyMethod", 3, ""},
	{"GET /mux/method", "(*shop).cart", 3, ""},
	{"GET /mux/type", "(*shop).ServeHTTP", 3, ""},
	{"GET /mux/closure", "muxClosure.func", 3, ""},
	{"GET /mux/adapted/a", "muxAdaptedA", 3, ""},
	{"GET /mux/adapted/b", "muxAdaptedB", 3, ""},
	{"GET /mux/failing/a", "muxFailingA", 3, ""},
	{"GET /mux/failing/b", "muxFailingB", 3, ""},
	{"GET /mux/nested/items/{id}", "muxNested", 3, ""},
	{"GET /mux/timed", "muxTimed", 3, ""},
	{"GET /mux/timed/quick", "", 3, ""},
	{"GET /mux/aside", "muxAside", 3, ""},
	{"GET /mux/helped", "muxHelped", 3, ""},
	{"GET /mux/quick", "", 3, ""},
	{"GET /mux/audited/quick", "", 3, ""},
	{"GET /mux/audited/slow", "muxAudited", 3, ""},
	{"GET /timed/{id}", "muxAllTimed", 3, ""},
	{"", "", 15, ""},

	// Over HTTP/1, TLS and HTTP/2.
	{"GET /plain", "plain", 9, ""},
	{"GET /quick", "", 9, ""},
	{"GET /large", "large", 9, ""},
	{"GET /flushed", "flushedOnce", 6, ""},
	{"GET /stream", "stream", 6, "streams"},
	{"GET /controlled", "controlledStream", 3, "streams"},
	{"POST /late", "readLate", 18, ""},
	{"POST /unread", "neverRead", 18, ""},
	{"GET /hijack", "hijack", 3, ""},
	{"GET /panic", "panics", 6, ""},
	{"GET /pipelined", "pipelined", 9, ""},
	{"POST /pipelined", "pipelined", 6, ""},

	{"GET /chi/quick", "", 3, ""},
	{"GET /chi/with", "chiWith", 3, ""},
	{"GET /chi/users", "chiList", 6, ""},
	{"GET /chi/users/{id}", "chiUser", 3, ""},
	{"POST /chi/users/{id}/orders", "chiOrder", 3, ""},
	{"GET /chi/mounted/{id}", "chiMounted", 3, ""},
	{"", "", 6, ""},

	{"GET /gin/users/:id", "ginUser", 3, ""},
	{"GET /gin/quick", "", 3, ""},
	{"POST /gin/admin/orders", "(*shop).ginOrder", 3, ""},
	{"GET /gin/wrapped", "ginWrapped", 3, ""},
	{"", "", 6, ""},

	{"GET /echo4/quick", "", 3, ""},
	{"GET /echo4/plain", "echo4Plain", 3, ""},
	{"GET /echo4/users/:id", "echo4User", 3, ""},
	{"POST /echo4/users/:id", "(*shop).echo4Order", 3, ""},
	{"", "", 3, ""},

	{"GET /echo5/quick", "", 3, ""},
	{"GET /echo5/plain", "echo5Plain", 3, ""},
	{"GET /echo5/users/:id", "echo5User", 3, ""},
	{"POST /echo5/users/:id", "(*shop).echo5Order", 3, ""},
	{"", "", 3, ""},

	{"GET /gorilla/quick", "", 3, ""},
	{"GET /gorilla/users/{id:[a-z]{2,9}}", "gorillaUser", 3, ""},
	{"", "", 9, ""},

	{"GET /httprouter/quick", "", 3, ""},
	{"GET /httprouter/users/:id", "httpRouterUser", 3, ""},
	{"POST /httprouter/orders", "httpRouterOrder", 3, ""},
	{"", "", 3, ""},

	{"/shop.Stock/Get", "(*stock).Get", 12, "grpc"},
	{"/shop.Stock/Ping", "", 12, "grpc"},
	{"/shop.Stock/Watch", "(*stock).Watch", 12, "grpc streams"},
	{"", "", 12, "grpc"},

	{"/shop.Prices/Get", "(*prices).Get", 6, ""},
	{"/shop.Prices/Ping", "", 6, ""},
	{"/shop.Prices/Watch", "(*prices).Watch", 6, "streams"},

	{"by a middleware", "markedOutside", 3, "marked named"},
	{"by the handler", "marksItself", 3, "marked named"},
	{"GET /own/part", "marksPart", 3, ""},
	{"a part", "", 3, "marked named"},
	{"GET /recorded/mux/{id}", "recordedMux", 3, "marked named"},
	{"GET /recorded/a/{id}", "recordedA", 3, "marked"},
	{"GET /recorded/b/{id}", "recordedB", 3, "marked"},
	{"GET /bridged/a/{id}", "bridgedA", 6, "marked"},
	{"GET /bridged/b/{id}", "bridgedB", 6, "marked"},

	// The other side of the round trips, and of the Transport's pool.
	{"/shop.Stock/Get", "(*stock).Get", 36, "grpc"},
	{"", "upstream", 4 * 36, ""},
	{"", "pooled", 160, ""},
}
