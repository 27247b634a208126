# Needs only Python 3.11+, git and make. Everything else goes into .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := $(BIN)/python -m uv

.PHONY: demo test lint bench install pins interface settings commands messages

demo: install
	$(BIN)/citedesk demo

# There is a worker for each core, so libraries' own threads would only wait for each other.
test: install
	POLARS_MAX_THREADS=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: install
	$(BIN)/python -m benchmarks $(ONLY)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(UV) --version >/dev/null 2>&1 || ($(BIN)/python -m ensurepip >/dev/null && $(BIN)/python -m pip install -q uv)
	$(UV) pip install -q --python $(BIN)/python -c constraints.txt -e . --group dev
	touch $@

pins: install
	echo . | $(UV) pip compile -q - --group dev --no-emit-package citedesk --universal --python-version 3.11 --no-header --no-annotate -o constraints.txt

# The command reference names the settings' flags, so it is rewritten too.
settings: install commands
	$(BIN)/python -m tests.support.settings_reference

commands: install
	$(BIN)/python -m tests.support.commands_reference

interface: install
	$(BIN)/python -m tests.support.interface

# `make messages NEW=fr` also starts a catalogue for French.
messages: install
	$(BIN)/python -m citedesk.i18n.extraction $(NEW)
