module example.com/healthy-ants-door-badges

go 1.26

require github.com/panjf2000/ants/v2 v2.10.0

require golang.org/x/sync v0.3.0 // indirect
