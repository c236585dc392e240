# Each target first sets up .venv with the pinned versions. Needs Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: verify test test-long lint snapshots bench bench-avx2 mutate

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

# Holds Numba, NumPy, OpenBLAS, faiss and PyTorch to AVX2 on a processor that has more.
bench-avx2: export NUMBA_CPU_NAME = haswell
bench-avx2: export NUMBA_CPU_FEATURES = +avx2,+fma
bench-avx2: export NPY_DISABLE_CPU_FEATURES = X86_V4 AVX512_ICL AVX512_SPR
bench-avx2: export OPENBLAS_CORETYPE = Haswell
bench-avx2: export FAISS_SIMD_LEVEL = AVX2
bench-avx2: export ATEN_CPU_CAPABILITY = avx2

bench bench-avx2: $(VENV)/.dev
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
