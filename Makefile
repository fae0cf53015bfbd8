PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint install

demo: install
	$(BIN)/omicsweep demo

test: .venv/test.done
	$(BIN)/pytest -n 2

lint: .venv/lint.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/%.done: .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
