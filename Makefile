VENV := .venv
# On Windows the recipes need a POSIX shell, such as Git Bash.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif

# Playwright's package brings a Node.js. npm only fetches the tools that it runs.
NODE = "$$($(BIN)/python -c 'from tests.node import NODE; print(NODE)')"
BIOME = $(NODE) node_modules/@biomejs/biome/bin/biome
TSC = $(NODE) node_modules/typescript/bin/tsc
CHECKS_JAVASCRIPT := $(CI)$(shell command -v npm)

.PHONY: run test quick solvers lint lint-javascript format reference data

run: $(VENV)/.installed
	$(BIN)/maxent app $(ARGS)

# Each core has a worker of its own, so more BLAS threads would only get in the way.
test quick: export OPENBLAS_NUM_THREADS = 1
# The tests start many processes, which should find their bytecode.
test quick: export PYTHONDONTWRITEBYTECODE =
test: $(VENV)/.installed-dev
	$(MAKE) --jobs 2 --no-print-directory lint solvers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

quick: solvers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow" \
		--ignore tests/browser $(ARGS)

solvers: $(VENV)/.installed-dev
	$(BIN)/python -m tests.compile_solvers

lint: $(VENV)/.installed-dev lint-javascript
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ifeq ($(CHECKS_JAVASCRIPT),)
lint-javascript:
	@echo "SKIPPED: the JavaScript is not checked, because npm is not there to fetch the tools."
else
lint-javascript: $(VENV)/.installed-dev node_modules/.installed
	$(BIOME) check --error-on-warnings
	$(TSC) --project .
	$(TSC) --project pages
endif

format: $(VENV)/.installed-dev $(if $(CHECKS_JAVASCRIPT),node_modules/.installed)
	$(if $(CHECKS_JAVASCRIPT),$(BIOME) check --write)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

reference: $(VENV)/.installed-dev
	$(BIN)/python docs/write_reference.py

data: $(VENV)/.installed
	$(BIN)/python -m tests.fetch_data test-data

node_modules/.installed: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --only-binary :all: -e ".[encoder]" \
		|| echo "The sentence encoder could not be installed here. Everything else works without it."
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e ".[dev,dask,encoder]"
	touch $@ $(VENV)/.installed
