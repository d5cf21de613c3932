module workload

go 1.25
