module example.com/dataloader-review-digest

go 1.26

require github.com/graph-gophers/dataloader/v7 v7.1.0
