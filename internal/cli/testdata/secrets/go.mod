module image/secretmodule

go 1.26
