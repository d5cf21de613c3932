module example.com/zap-meter-replay

go 1.26

require go.uber.org/zap v1.27.0

require go.uber.org/multierr v1.10.0 // indirect
