module example.com/lru-draft-autosave

go 1.26

require github.com/hashicorp/golang-lru v0.6.0
