PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test solvers lint format reference

run: $(VENV)/.installed
	$(BIN)/maxent app $(ARGS)

# Each core has a worker of its own, so more BLAS threads would only get in the way.
test: export OPENBLAS_NUM_THREADS = 1
# The tests start many processes, which should find their bytecode.
test: export PYTHONDONTWRITEBYTECODE =
test: $(VENV)/.installed-dev
	$(MAKE) --jobs 2 --no-print-directory lint solvers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

solvers: $(VENV)/.installed-dev
	$(BIN)/python -m tests.compile_solvers

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

reference: $(VENV)/.installed-dev
	$(BIN)/python docs/write_reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --only-binary :all: -e ".[encoder]" \
		|| echo "The sentence encoder could not be installed here. Everything else works without it."
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev,dask,encoder]"
	touch $@ $(VENV)/.installed
