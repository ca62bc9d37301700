export CGO_ENABLED := 0

GOLANGCI_LINT ?= golangci-lint

IMAGE ?= berth:devel
IMAGE_ARCH ?= $(shell go env GOARCH)

.PHONY: build image test golden e2e dist bench bench-real bench-explore bench-why bench-apply bench-operator lint vet tidy generate lifetimes help

build: ## Build bin/berth
	go build -o bin/berth ./cmd/berth

image: ## Write the operator's image, named IMAGE, to bin/image.tar
	GOOS=linux GOARCH=$(IMAGE_ARCH) go build -ldflags='-s -w' -o bin/image/berth ./cmd/berth
	go run ./hack/image bin/image/berth $(IMAGE_ARCH) $(IMAGE) bin/image.tar

dist: ## Write archives for Linux, macOS and Windows to dist/
	hack/dist

test: ## Run the tests that need no root, no cluster and no network
	go test ./...

golden: ## Rewrite the golden reports of the examples
	go test ./internal/cli -run 'EveryRule|Cases' -update

e2e: build ## Run the end-to-end tests in a new lab, or on the throwaway cluster of E2E_KUBECONFIG
	hack/e2e $(E2E_FLAGS)

bench: build ## Compare berth check with kubeconform, and with itself on ten times the input
	GOBIN=$(CURDIR)/bin go install github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
	go test ./test/bench -run '^$$' -bench 'Kubeconform|TenTimes' -benchtime 30s

bench-real: build ## Compare berth with helm on the chart in BENCH_CHART, and with kustomize and kubeconform on BENCH_REPOSITORY
	GOBIN=$(CURDIR)/bin go install github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
	go test ./test/bench -run '^$$' -bench Real -benchtime 20s

bench-explore: build ## Compare one try of --explore with helm template, on a generated chart or that in BENCH_CHART; needs helm
	go test ./test/bench -run '^$$' -bench Explore -benchtime 5x

bench-why: build ## Compare berth why with kubectl, on a lab with 5,000 pods
	E2E_LAB_KIND=control-plane hack/e2e -run '^$$' -bench Why -benchtime 5x

bench-apply: build ## Compare berth apply with helm install --wait; needs helm
	hack/e2e -run '^$$' -bench Apply -benchtime 30x

bench-operator: build ## Bring 200 Addons to readiness, and count the writes at rest
	E2E_LAB_KIND=control-plane hack/e2e -run '^$$' -bench Operator -benchtime 1x

# The actor is a module of its own, outside the workspace. The cache is this checkout's own: golangci-lint repeats a
# cached issue with the path at which it was found, and another checkout's paths match no exclusion.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.golangci-lint
lint: ## Run golangci-lint on all code
	$(GOLANGCI_LINT) run ./...
	cd test/lab/actor && GOWORK=off $(GOLANGCI_LINT) run ./...

vet: ## Run go vet on all code
	go vet -tags e2e ./...
	cd test/lab/actor && GOWORK=off go vet ./...

tidy: ## Tidy go.mod and go.sum
	hack/tidy

generate: ## Rewrite the files that are generated from the code
	go generate ./...

lifetimes: ## Rewrite the table of API lifetimes; downloads the source of each Kubernetes release
	go run ./hack/lifetimes internal/kube/lifetime

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
