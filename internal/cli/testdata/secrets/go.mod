module example.com/secretmodule

go 1.26
