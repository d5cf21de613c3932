module example.com/restful-fleet-api

go 1.26

require github.com/emicklei/go-restful/v3 v3.13.0
