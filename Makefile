PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
PYTEST := "$(BIN)/pytest" --numprocesses auto --dist worksteal

# uv installs in seconds what takes pip minutes. It does not read pip's configuration, so pip's
# index is passed on, and wherever uv fails, pip takes over.
PIP_INDEX = $${PIP_INDEX_URL:-$$("$(BIN)/pip" config get global.index-url 2>/dev/null)}
install = index=$(PIP_INDEX); \
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python "$(BIN)/python" $${index:+--default-index "$$index"} $(1) \
	|| "$(BIN)/pip" install --quiet $(1)

.PHONY: study test test-slow test-kernels lint bench docs

# The default: set up, then bring the study's tables and report up to date.
study: .venv/installed-dvc .venv/installed-sat
	"$(BIN)/dvc" repro

test: .venv/installed-test
	$(PYTEST)

# The tests that `make test` leaves out. Needs Chromium and Poppler on the PATH.
test-slow: .venv/installed-dvc .venv/installed-test .venv/installed-dev .venv/old-duckdb
	$(PYTEST) -m 'slow or browser'

# Kernels check no bounds, and are compiled for the processor at hand. Here their tests run with
# checks, and for a processor that has no vector extensions.
KERNEL_TESTS := tests/graph/metrics tests/graph/puzzles $(addprefix tests/hanoi/,grading puzzles search solve) \
	$(addprefix tests/life/,basins boards census engines fates formats runs states)
test-kernels: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES= $(PYTEST) $(KERNEL_TESTS)

lint: .venv/installed-test .venv/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# Needs bgolly and a C++ compiler. `make bench CASES="life search.queue"` runs a part.
bench: .venv/installed-test .venv/installed-bench
	"$(BIN)/python" -m benchmarks $(CASES)

# Rewrites what follows from declarations in the code: the reference pages, and dvc.yaml.
docs: .venv/installed-dvc
	"$(BIN)/python" docs/update.py

.venv/created:
	$(PYTHON) -m venv .venv
	-"$(BIN)/pip" install --quiet --constraint constraints.txt uv
	touch $@

# Installs the extra of that name.
.venv/installed-%: .venv/created pyproject.toml constraints.txt
	$(call install,--constraint constraints.txt --editable '.[$*]')
	touch $@

# An older reader, which must read our tables too.
.venv/old-duckdb: .venv/created
	$(call install,--target $@ 'duckdb==1.4.*')
	touch $@
