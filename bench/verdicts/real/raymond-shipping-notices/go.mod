module example.com/raymond-shipping-notices

go 1.26

require github.com/aymerick/raymond v2.0.2+incompatible

require gopkg.in/yaml.v2 v2.4.0 // indirect
