module example.com/app

go 1.26

require (
	example.com/app/tools v1.0.0
	example.com/lib.v2 v1.0.0
)
