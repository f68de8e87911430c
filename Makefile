PYTHON ?= python3
PORT := 8080
BIN := .venv/bin

# Without bytecode caches, each pytest worker compiles every module and rewrites every assertion again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick faults bench check pins

run: .venv/installed
	$(BIN)/offerengine up --demo --port $(PORT)

# System tests spend much of their time waiting for timeouts, so two workers per core keep two cores busy.
test: .venv/installed-tests
	$(BIN)/pytest --numprocesses 4

test-quick: .venv/installed-tests
	$(BIN)/pytest --numprocesses 2 --ignore tests/system -m "not slow"

faults: .venv/installed-tests
	ALL_FAULTS=1 $(BIN)/pytest tests/system/faults

bench: .venv/installed-tests
	$(BIN)/python -m benchmarks

check: .venv/installed-checks
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q tests/project/test_migrations.py

pins: | $(BIN)/pip
	$(BIN)/pip install -q uv
	$(BIN)/uv pip compile -q --upgrade --universal --no-annotate --custom-compile-command "make pins" \
		--extra s3 --group test -o requirements.txt pyproject.toml
	$(BIN)/uv pip compile -q --upgrade --universal --no-annotate --custom-compile-command "make pins" \
		--group check -c requirements.txt -o requirements-check.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Offer Engine needs Python 3.15 or later. Try: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --constraint requirements.txt -e .
	@touch $@

.venv/installed-tests: .venv/installed
	$(BIN)/pip install -q -r requirements.txt
	@touch $@

.venv/installed-checks: requirements-check.txt .venv/installed-tests
	$(BIN)/pip install -q -r requirements-check.txt
	@touch $@
