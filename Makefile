# Pinned programs for lint and e2e are installed here, by hack/install-tools.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tfctx-tools
PROGRAM := $(CURDIR)/bin/kubectl-tfctx

export CGO_ENABLED := 0
# golangci-lint caches findings with their absolute paths. In a cache shared with
# another checkout, they would miss this one's exclusions and nolint comments.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

VERSION ?= v0.0.0-dev
DIST ?= dist
ARCHIVE = $(DIST)/kubectl-tfctx_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH).tar.gz
E2E = E2E_TOOLS="$(TOOLS)" E2E_PROGRAM="$(PROGRAM)" go test -tags e2e -count=1 -timeout=40m
FUZZTIME ?= 1m
FUZZ = go test -run '^$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 10x -fuzz

.PHONY: build demo recording test race race-build api cross lint tools e2e bench fuzz dist clean

build:
	go build -o bin/ ./cmd/kubectl-tfctx

# Runs the program in a throwaway copy of examples/shop, and leaves your kubeconfig alone.
DEMO = PATH="$(CURDIR)/bin:$$PATH" examples/sandbox "$(CURDIR)/hack/demo"

demo: build
	@$(DEMO)

# The README's recording is the demo, drawn as an animated picture.
recording: build
	$(DEMO) >bin/demo.txt
	go run ./hack/record <bin/demo.txt >docs/demo.svg

test:
	go test ./...

# These packages start no goroutine, and these scripts only feed a reader a huge input. They would take minutes under the race detector.
SEQUENTIAL := internal/doctor$$|internal/plan$$|internal/tfeval$$|pkg/snippet$$|pkg/tfstate$$
HUGE_INPUTS := TestScripts/^(long-lists|endless-replies)$$

# The race detector needs a C compiler. By default it waits a second whenever a program exits.
race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -timeout=20m -skip '$(HUGE_INPUTS)' $$(go list ./... | grep -Ev '$(SEQUENTIAL)')

# This fills the build cache for "make race".
race-build:
	CGO_ENABLED=1 go build -race ./...

# What pkg/ exported in this commit must keep working.
RELEASED := 140acb5

api:
	hack/install-tools "$(TOOLS)" apidiff
	hack/check-api "$(TOOLS)/apidiff/bin/apidiff" $(RELEASED)

# These are the packages that have files for one system alone. Vetting all for another system compiles the clouds' SDKs again.
BY_SYSTEM = $(sort $(dir $(shell find ./internal ./pkg -name '*_unix.go' -o -name '*_linux.go' -o -name '*_darwin.go' -o -name '*_windows.go')))
PACKAGES ?= ./...

cross:
	GOOS=darwin go vet $(PACKAGES)
	GOOS=windows go vet $(PACKAGES)

lint:
	hack/install-tools "$(TOOLS)" lint release
	go vet -tags e2e ./...
	$(MAKE) cross PACKAGES='$(BY_SYSTEM)'
	"$(TOOLS)/lint/bin/golangci-lint" run
	"$(TOOLS)/release/bin/goreleaser" check

E2E_SETS := kubernetes terraform providers aws gcloud moto gke terragrunt krew powershell helm

# Each target installs what it needs. This installs it all beforehand.
tools:
	hack/install-tools "$(TOOLS)" lint release apidiff $(E2E_SETS)

# RUN=pattern chooses tests.
e2e: build
	hack/install-tools "$(TOOLS)" $(E2E_SETS)
	$(MAKE) dist DIST=bin/e2e/v0.0.1 VERSION=v0.0.1
	$(MAKE) dist DIST=bin/e2e/v0.0.2 VERSION=v0.0.2
	$(E2E) -v -run '$(RUN)' ./e2e

# Some benchmarks are held against the first release.
bin/released/kubectl-tfctx:
	mkdir -p bin/released/_source && git archive $(RELEASED) | tar -x -C bin/released/_source
	cd bin/released/_source && go build -o .. ./cmd/kubectl-tfctx
	rm -rf bin/released/_source

bench: build bin/released/kubectl-tfctx
	hack/install-tools "$(TOOLS)" kubernetes terraform providers aws moto gke terragrunt
	$(E2E) -run '^$$' -bench '$(or $(RUN),.)' -benchtime 1x ./e2e

fuzz:
	$(FUZZ) FuzzIndex ./pkg/kubeconfig
	$(FUZZ) FuzzEdit ./pkg/kubeconfig
	$(FUZZ) FuzzScan ./pkg/platform
	$(FUZZ) FuzzRead ./internal/planfile
	$(FUZZ) FuzzSettings ./internal/settings
	$(FUZZ) FuzzDoctor ./internal/doctor

# This machine's archive, laid out as in .goreleaser.yaml, and its krew manifest.
dist:
	go build -ldflags "-s -w -X main.version=$(VERSION)" -o "$(DIST)/" ./cmd/kubectl-tfctx
	tar -czf "$(ARCHIVE)" LICENSE README.md completion/kubectl* -C "$(DIST)" kubectl-tfctx
	go run ./hack/krewmanifest .krew.yaml $(VERSION) "$(DIST)"
	@echo "install with: kubectl krew install --manifest=$(DIST)/tfctx.yaml --archive=$(ARCHIVE)"

clean:
	rm -rf bin dist
