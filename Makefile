LINTER := bin/golangci-lint-v2.15.0

WEB_MODULES := web/node_modules/.package-lock.json

# With a profile, the go command would compile every dependency a second time for cmd/goscope.
test test-all lint pgo: export GOFLAGS := $(shell go env GOFLAGS) -pgo=off

# These only compile and check, which is quicker with fewer collections.
lint cross: export GOGC := 300

.PHONY: build web test test-all test-viewer race lint cross fuzz bench pgo verdicts services servers revisions

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/goscope

# The bundle is committed, so that go install needs no Node.
web: $(WEB_MODULES)
	go run ./internal/viewer/typescript >web/src/model.ts
	cd web && npm run build

$(WEB_MODULES): web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund

# Both tiers pass the same flags, so that a package with no full tests is run once and then cached.
# The linter has go vet's checks, which here would read every dependency once more.
# Many tests wait for a program, so more of them run at once than a small machine has cores.
GO_TESTS := --no-print-directory -j3 go-test-. go-test-record go-test-otelbridge
go-test-%:
	go test -C $* -vet=off -p 4 -timeout 30m ./...

# The quick tier needs only Go and a C compiler, and installs nothing.
test:
	@$(MAKE) $(GO_TESTS)

# The full tier adds the slow tests and those with real parts.
test-all: export GOSCOPE_TEST_ALL := 1
test-all:
	@bash .ci/install-parts
	@$(MAKE) $(GO_TESTS)
	$(MAKE) test-viewer

test-viewer: build $(WEB_MODULES)
	cd web && GOSCOPE_BROWSER=chromium npm test && GOSCOPE_BROWSER=firefox npm test

# Only the packages that start goroutines. The tests of the recorder, and the full
# tier of those on the second line, spend their time in other processes.
RACE := -race -vet=off -timeout 20m
race:
	go test -C internal $(RACE) ./base/progress ./format/recording ./capture/attach ./lab/... ./export/otlp ./viewer
	GOSCOPE_TEST_ALL= go test -C internal $(RACE) ./format/trace ./analysis ./cli
	go test -C record $(RACE) ./...

MODULES := . record otelbridge otelbridge/example bench/services/fleet bench/services/helpdesk bench/servers
lint: $(LINTER) $(WEB_MODULES)
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go mod tidy -diff && "$(CURDIR)/$(LINTER)" run) || exit 1; done
	@go run ./internal/viewer/typescript | cmp - web/src/model.ts || { echo "the page's types are stale: run 'make web'"; exit 1; }
	cd web && npm run lint && npm run build -- --outdir=../bin/page
	@for file in viewer.js viewer.css; do cmp bin/page/$$file internal/viewer/page/$$file || { echo "the bundle is stale: run 'make web'"; exit 1; }; done

$(LINTER):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -pgo=off -o bin/darwin-arm64/ ./cmd/goscope
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -pgo=off -o bin/windows-amd64/ ./cmd/goscope
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -C record ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -C record ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -C otelbridge ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -C otelbridge ./...

FUZZTIME := 15m
fuzz:
	go test ./internal/format/trace -run '^$$' -fuzz FuzzRead -fuzztime $(FUZZTIME)
	go test ./internal/analysis -run '^$$' -fuzz FuzzAnalyses -fuzztime $(FUZZTIME)
	go test ./internal/verdict -run '^$$' -fuzz FuzzVerdict -fuzztime $(FUZZTIME)
	go test ./internal/verdict -run '^$$' -fuzz FuzzHangs -fuzztime $(FUZZTIME)
	go test ./internal/format/dump -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)
	go test ./internal/format/perf -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)

bench:
	go run ./bench $(BENCHFLAGS)

# The profile that the compiler optimizes goscope by. It needs the traces that 'make bench' leaves.
pgo: build
	rm -rf bin/pgo
	for trace in bin/bench/*-100.trace; do for run in 1 2 3; do \
		GOFLAGS='-pgo=off -trimpath' bin/goscope run -profilers cpu -o bin/pgo/$$(basename $$trace)-$$run ./cmd/goscope report -json $$trace >/dev/null || exit 1; \
	done; done
	go tool pprof -proto -output cmd/goscope/default.pgo bin/pgo/*/cpu.pprof

verdicts: build
	go run ./bench/verdicts $(VERDICTFLAGS)

services: build
	go run ./bench/services $(SERVICEFLAGS)

servers: build
	go run -C bench/servers . $(SERVERFLAGS)

revisions: build
	go run ./bench/revisions $(REVISIONFLAGS)
