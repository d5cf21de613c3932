package http

import "runtime"

// GoscopeRoute takes a method and a pattern. A client can make up the method, so only known ones are kept.
func GoscopeRoute(method, pattern string) {
	if !runtime.GoscopeTakesRoutes() {
		return
	}
	category := "goscope.route "
	for _, known := range goscopeCategories {
		if known[len(category):] == method {
			category = known
			break
		}
	}
	runtime.GoscopeRoute(category, pattern)
}

var goscopeCategories = [...]string{
	"goscope.route GET", "goscope.route POST", "goscope.route PUT", "goscope.route DELETE", "goscope.route PATCH",
	"goscope.route HEAD", "goscope.route OPTIONS",
}
