module example.com/zstd-log-intake

go 1.26

require github.com/klauspost/compress v1.14.4
