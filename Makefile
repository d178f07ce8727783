# Pinned programs for lint and e2e are installed here, by hack/install-tools.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tfctx-tools
PROGRAM := $(CURDIR)/bin/kubectl-tfctx

.PHONY: build demo test lint e2e fuzz clean

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/kubectl-tfctx

# Syncs a sample into a scratch kubeconfig, and leaves yours alone.
demo: build
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	export KUBECONFIG="$$scratch/config" XDG_STATE_HOME="$$scratch" && \
	for args in "sync testdata/samples/eks-fleet" "use team-dev" "list"; do \
		printf '\n$$ kubectl tfctx %s\n' "$$args" && "$(PROGRAM)" $$args || exit; \
	done

test:
	go test ./...

lint:
	hack/install-tools "$(TOOLS)" lint
	go vet -tags e2e ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...
	"$(TOOLS)/lint/bin/golangci-lint" run

# RUN=pattern chooses tests.
e2e: build
	hack/install-tools "$(TOOLS)" kubernetes terraform aws moto gke
	E2E_TOOLS="$(TOOLS)" E2E_PROGRAM="$(PROGRAM)" go test -tags e2e -count=1 -timeout=40m -v -run '$(RUN)' ./e2e

fuzz:
	go test ./pkg/kubeconfig -run '^$$' -fuzz FuzzIndex -fuzztime 1m -fuzzminimizetime 10x

clean:
	rm -rf bin dist
