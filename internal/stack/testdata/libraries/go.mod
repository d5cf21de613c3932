module example.com/libraries

go 1.26.0

require (
	github.com/klauspost/compress v1.21.0
	go.uber.org/ratelimit v0.3.1
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/time v0.16.0
)

require github.com/benbjohnson/clock v1.3.0 // indirect
