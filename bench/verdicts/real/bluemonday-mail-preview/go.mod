module example.com/bluemonday-mail-preview

go 1.26

require github.com/microcosm-cc/bluemonday v1.0.18

require (
	github.com/aymerick/douceur v0.2.0 // indirect
	github.com/gorilla/css v1.0.0 // indirect
	golang.org/x/net v0.0.0-20210614182718-04defd469f4e // indirect
)
