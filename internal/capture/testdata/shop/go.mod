module example.com/shop

go 1.25

require github.com/goscope/goscope/record v0.0.0

replace github.com/goscope/goscope/record => ../../../../record
