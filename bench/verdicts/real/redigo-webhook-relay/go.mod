module example.com/redigo-webhook-relay

go 1.26

require github.com/gomodule/redigo v1.9.2
