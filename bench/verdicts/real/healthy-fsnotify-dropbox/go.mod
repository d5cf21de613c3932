module example.com/healthy-fsnotify-dropbox

go 1.26

require github.com/fsnotify/fsnotify v1.8.0

require golang.org/x/sys v0.13.0 // indirect
