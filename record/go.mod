module github.com/goscope/goscope/record

go 1.25
