# Tools go in private environments under $(TOOLS): from conda-forge if micromamba is on the path, and otherwise
# through a Python venv and "go install".
TOOLS ?= .tools
PYTHON ?= python3
JUPYTER_PACKAGES := jupyterlab nbconvert jupyter_client jupyter_console jupyter_kernel_test papermill setuptools
SPARK_VERSION := 4.1
TABLE_PACKAGES := numpy pandas pyarrow polars zstandard
PEER_PACKAGES := python=3.12 pyspark=$(SPARK_VERSION) openjdk=17 scikit-learn gensim r-rsparse r-data.table polars python-duckdb pyarrow
DATA ?= ../shared/data
# The bindings hold the types and doc comments of these two.
GO_1_26 := GOTOOLCHAIN=go1.26.8
GO_1_27 := GOTOOLCHAIN=go1.27.3
GOLANGCI_VERSION := 2.12.2

JUPYTER := $(abspath $(TOOLS))/jupyter
SPARK := $(abspath $(TOOLS))/spark
PEERS := $(abspath $(TOOLS))/peers
INPUTS := $(abspath $(TOOLS))/bench-inputs
LINTER := $(abspath $(TOOLS))/lint-$(GOLANGCI_VERSION)
MICROMAMBA := $(shell command -v micromamba)
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo -n) env
CREATE := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
FIND_SPARK := from importlib.util import find_spec; print(*find_spec("pyspark").submodule_search_locations)

.PHONY: bench bench-cluster bench-kernel bench-loops chromium peers build test test-go1.27 lab notebooks generate lint cross clean jupyter spark linter warm

build:
	go build -o sluice .

# Tools run quicker when they seldom collect garbage. Tests keep the default, so they are compiled beforehand.
ROOMY := GOGC=400 GOMEMLIMIT=4GiB
# Nothing here needs a debugger's tables, which take a sixth of the time to compile.
warm lint test test-go1.27: export GOFLAGS := $(GOFLAGS) -gcflags=all=-dwarf=false
COMPILE := $(ROOMY) go list -export -test -f '{{""}}'

# Compiles what every check needs, which .ci/run does while the tools are being installed.
warm:
	$(ROOMY) go build ./session ./display/...

# The second run is with the race detector. It leaves out the slowest tests, and each folder that has a file .norace, with
# all below it. Vetting is left to "make lint". The longest packages are named first, so that none ends alone.
NO_RACE = $(addsuffix %,$(dir $(abspath $(shell find . -name '.?*' -type d -prune -o -name .norace -print))))
RACE = $(filter-out $(NO_RACE),$(shell go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}/{{end}}' ./...))
test: jupyter spark chromium
	$(COMPILE) ./...
	[ ! -d "$(SPARK)/lib/jvm" ] || export JAVA_HOME="$(SPARK)/lib/jvm"; \
	SLUICE_TEST_SPARK="$$("$(SPARK)/bin/python" -c '$(FIND_SPARK)')" && \
	export SLUICE_TEST_SPARK && SLUICE_TEST_PYTHON="$(JUPYTER)/bin/python" SLUICE_TEST_PYSPARK="$(SPARK)/bin/python" \
		SLUICE_TEST_TABLES="$(SPARK)/bin/python" go test -vet=off -timeout 20m ./internal/e2e ./session ./...
	$(COMPILE) -race $(RACE)
	SLUICE_TEST_SPARK= go test -vet=off -race -short -timeout 20m ./session $(RACE)

# Only these packages depend on the release. The slowest tests are left to 1.26.
BY_RELEASE := ./session/... ./internal/goruntime ./internal/value/...
test-go1.27:
	$(GO_1_27) $(COMPILE) $(BY_RELEASE)
	cd session/internal/bind && $(GO_1_27) go run ./gen -check
	SLUICE_TEST_SPARK= $(GO_1_27) go test -vet=off -timeout 20m \
		-skip 'TestRandomPrograms|TestTranscripts/engine.*/always|TestTranscripts/fixes|TestProgress|TestRunawayRecursion|TestRecursionThrough' \
		$(BY_RELEASE)

lab: jupyter
	PATH="$(JUPYTER)/bin:$$PATH" go run . lab --prefix "$(JUPYTER)" -- notebooks $(LABFLAGS)

# Runs each notebook and saves its outputs in place.
notebooks: build
	for notebook in notebooks/*.ipynb; do ./sluice run "$$notebook" -o "$$notebook" >/dev/null || exit; done

# Regenerates the bindings through which cells reach packages. After a change to the API or the generic code of
# engine, mllib or display, "cd session/internal/bind && go run ./gen -own" under Go 1.26 is enough, and quicker.
generate:
	cd session/internal/bind && $(GO_1_26) go run ./gen && $(GO_1_27) go run ./gen

lint: linter
	cd session/internal/bind && $(GO_1_26) go run ./gen -check
	go mod tidy -diff
	$(ROOMY) go vet ./...
	$(ROOMY) GOOS=darwin GOARCH=arm64 go build $(QUICKLY) ./internal/goruntime ./mllib/internal/vec
	$(ROOMY) "$(LINTER)/bin/golangci-lint" run ./...

# Three targets cover each system and both architectures that the session has assembly for. Only success matters here,
# and unoptimised code compiles sooner. The runtime and syscall stay optimised, or Windows overflows a nosplit stack.
# They take minutes, so CI only checks the types for each system, and assembles for arm64.
QUICKLY := -gcflags='all=-N -l -dwarf=false' -gcflags=runtime= -gcflags=syscall=
CROSS_BUILD := $(ROOMY) CGO_ENABLED=0 go build -ldflags='-s -w' $(QUICKLY) . ./engine/... ./mllib/... ./display/...
cross:
	GOOS=darwin GOARCH=arm64 $(CROSS_BUILD)
	GOOS=windows GOARCH=amd64 $(CROSS_BUILD)
	GOOS=linux GOARCH=amd64 $(CROSS_BUILD)

# WORKLOADS picks some of the files in bench/_cells, and leaves out the kernel and the loops. Those of LDA need the public data sets in DATA.
bench: build peers $(if $(WORKLOADS),,bench-kernel bench-loops)
	[ -f "$(INPUTS)/words.txt" ] || SLUICE_DATA="$(DATA)" "$(PEERS)/bin/python" bench/make_data.py "$(INPUTS)"
	"$(PEERS)/bin/python" bench/tables.py "$(INPUTS)" none
	JAVA_HOME="$(PEERS)/lib/jvm" go run ./bench -peers "$(PEERS)/bin" -inputs "$(INPUTS)" -data "$(DATA)" $(BENCHFLAGS) $(WORKLOADS)

bench-cluster: peers
	SPARK_HOME="$$("$(PEERS)/bin/python" -c '$(FIND_SPARK)')" $(MAKE) bench WORKLOADS='word-count als-implicit' \
		BENCHFLAGS='-rounds 1 -master local-cluster[2,1,4096]'

bench-kernel: build jupyter
	"$(JUPYTER)/bin/python" bench/kernel.py ./sluice

bench-loops: build peers
	"$(PEERS)/bin/python" bench/loops.py ./sluice

peers:
	@[ -n "$(MICROMAMBA)" ] || { echo "make bench needs micromamba, to install Spark, Java and R"; exit 1; }
	@[ "$$(cat "$(PEERS)/ready" 2>/dev/null)" = "$(PEER_PACKAGES)" ] || { \
		echo "Installing the peers in $(PEERS)" && rm -rf "$(PEERS)" && \
		$(CREATE) "$(PEERS)" $(PEER_PACKAGES) && echo "$(PEER_PACKAGES)" > "$(PEERS)/ready"; }

clean:
	rm -rf sluice "$(TOOLS)"

# The file "ready" is written last and lists the packages, so a broken or outdated environment is made again.
jupyter:
	@[ "$$(cat "$(JUPYTER)/ready" 2>/dev/null)" = "$(JUPYTER_PACKAGES)" ] || { \
		echo "Installing Jupyter in $(JUPYTER)" && rm -rf "$(JUPYTER)" && \
		$(if $(MICROMAMBA),$(CREATE) "$(JUPYTER)" python=3.12 $(JUPYTER_PACKAGES), \
			$(PYTHON) -m venv "$(JUPYTER)" && "$(JUPYTER)/bin/python" -m pip install --quiet $(JUPYTER_PACKAGES)) && \
		echo "$(JUPYTER_PACKAGES)" > "$(JUPYTER)/ready"; }

# Spark checks the saved models, and with pandas, Polars and DuckDB the Parquet files.
# Without micromamba, Java 17 or 21 must be on the machine.
spark:
	@[ "$$(cat "$(SPARK)/ready" 2>/dev/null)" = "$(SPARK_VERSION) $(TABLE_PACKAGES)" ] || { \
		echo "Installing Spark in $(SPARK)" && rm -rf "$(SPARK)" && \
		$(if $(MICROMAMBA),$(CREATE) "$(SPARK)" python=3.12 pyspark=$(SPARK_VERSION) $(TABLE_PACKAGES) python-duckdb openjdk=17, \
			$(PYTHON) -m venv "$(SPARK)" && "$(SPARK)/bin/python" -m pip install --quiet "pyspark==$(SPARK_VERSION).*" $(TABLE_PACKAGES) duckdb) && \
		echo "$(SPARK_VERSION) $(TABLE_PACKAGES)" > "$(SPARK)/ready"; }

# A browser cannot go in a private environment. Where apt cannot install one, the test of JupyterLab is skipped.
chromium:
	@[ -n "$$SLUICE_TEST_CHROMIUM" ] || [ -n "$$(command -v chromium || command -v chromium-browser || command -v google-chrome)" ] || \
	if [ -f /etc/debian_version ] && $(AS_ROOT) true 2>/dev/null; then \
		echo "Installing Debian's Chromium" && $(AS_ROOT) apt-get update -qq && \
		$(AS_ROOT) DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; \
	else echo "To test JupyterLab too, install Chromium (sudo apt-get install chromium) or set SLUICE_TEST_CHROMIUM"; fi

linter:
	@[ -x "$(LINTER)/bin/golangci-lint" ] || { \
		echo "Installing golangci-lint in $(LINTER)" && rm -rf "$(LINTER)" && \
		$(if $(MICROMAMBA),$(CREATE) "$(LINTER)" golangci-lint=$(GOLANGCI_VERSION), \
			GOBIN="$(LINTER)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)); }
