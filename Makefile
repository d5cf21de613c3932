LINTER := bin/golangci-lint-v2.15.0

.PHONY: build test race lint cross fuzz bench verdicts

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/goscope

# The go command fetches the modules and the second toolchain that the tests use.
test:
	@sh .ci/install-c-compiler
	@sh .ci/install-postgres
	go test -timeout 25m ./...
	go test -C record ./...

# Only the packages that start goroutines. The recorder's tests spend their time in other processes.
race:
	go test -race -timeout 20m ./internal/trace ./internal/analysis ./internal/recording ./internal/capture/attach ./internal/overhead/lab/... ./internal/cli
	go test -C record -race ./...

lint: $(LINTER)
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	$(LINTER) run
	cd record && go mod tidy -diff && go vet ./... && ../$(LINTER) run

$(LINTER):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o bin/darwin-arm64/ ./cmd/goscope
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o bin/windows-amd64/ ./cmd/goscope
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -C record ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -C record ./...

FUZZTIME := 15m
fuzz:
	go test ./internal/trace -run '^$$' -fuzz FuzzRead -fuzztime $(FUZZTIME)
	go test ./internal/analysis -run '^$$' -fuzz FuzzAnalyses -fuzztime $(FUZZTIME)
	go test ./internal/diagnose -run '^$$' -fuzz FuzzRules -fuzztime $(FUZZTIME)

bench:
	go run ./bench $(BENCHFLAGS)

verdicts: build
	go run ./bench/verdicts $(VERDICTFLAGS)
