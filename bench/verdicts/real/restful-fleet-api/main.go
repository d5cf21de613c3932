// Replays a day of requests against the routes of a fleet API and counts the status codes.
package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	restful "github.com/emicklei/go-restful/v3"
)

const (
	depot   = "/{depot:^[a-z]{2}-[a-z]+-[0-9]{1,3}$}"
	vehicle = "/{vin:^[A-HJ-NPR-Z0-9]{17}$}"
)

var sections = []string{"position", "mileage", "fuel", "driver", "trips", "faults"}

func showSection(req *restful.Request, resp *restful.Response) {
	fmt.Fprintf(resp, "%s at %s: ok\n", req.PathParameter("vin"), req.PathParameter("depot"))
}

func newAPI() *restful.Container {
	ws := new(restful.WebService).Path("/depots")
	for _, s := range sections {
		ws.Route(ws.GET(depot + "/vehicles" + vehicle + "/" + s).To(showSection))
	}
	return restful.NewContainer().Add(ws)
}

func replay(api http.Handler, path string) int {
	req, err := http.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return 0
	}
	rec := httptest.NewRecorder()
	api.ServeHTTP(rec, req)
	return rec.Code
}

func main() {
	api := newAPI()
	codes := map[int]int{}
	for i := range 20000 {
		path := fmt.Sprintf("/depots/nl-utrecht-%d/vehicles/WVWZZZ1JZXW%06d/%s", i%40, i, sections[i%len(sections)])
		codes[replay(api, path)]++
	}
	fmt.Println("status codes:", codes)
}
