# Each target first sets up .venv with the pinned versions. Needs Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: verify test test-long lint snapshots bench mutate

verify: $(VENV)/.runtime
	$(BIN)/shadowcheck verify

# OpenMP threads spin while they wait, which slows the other test process many times over.
test test-long: export OMP_NUM_THREADS = 1

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

test-long: $(VENV)/.extras
	$(BIN)/pytest -n 2 --dist loadgroup -m "" --hypothesis-profile=long $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports

snapshots: $(VENV)/.dev
	$(BIN)/pytest reports --regen-all

bench: $(VENV)/.dev
	$(BIN)/pytest tests/benchmarks --benchmark-quiet $(ARGS)

mutate: $(VENV)/.extras
	$(BIN)/python scripts/mutate.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: TARGET = .
$(VENV)/.dev: TARGET = .[dev]
$(VENV)/.extras: TARGET = .[dev,slow]
$(VENV)/.runtime $(VENV)/.dev $(VENV)/.extras: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable "$(TARGET)"
	touch $@
