module example.com/properties-message-bundles

go 1.26

require github.com/magiconair/properties v1.8.7
