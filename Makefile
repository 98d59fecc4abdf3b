# Every target sets up what it needs in .venv. Override PYTHON to choose the interpreter.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# The editable install links each file, so it is redone when a folder gains or loses one.
FOLDERS := $(shell find adapters config daemon rules -type d -not -name __pycache__)

.PHONY: demo test lint bench clean

demo: .venv/installed
	$(BIN)/overland demo

test: .venv/dev node_modules/installed
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/dev node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: .venv/bench node_modules/installed
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build node_modules *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt $(FOLDERS) | $(BIN)/python
	$(INSTALL) --editable . --config-settings editable_mode=strict
	touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml constraints.txt | .venv/installed
	$(INSTALL) --editable '.[dev,$*]' --config-settings editable_mode=strict
	touch $@

# Without Node.js the Roll20 tests are skipped, and say so.
node_modules/installed: package.json
	if command -v npm >/dev/null; then npm install --silent --no-package-lock && touch $@; fi
