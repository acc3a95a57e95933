PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench messages

run: .venv/has-rulewood
	$(BIN)/rulewood serve $(ARGS)

test: .venv/has-test
	$(BIN)/pytest $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings --pythonpath .

bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

messages: .venv/has-test
	$(BIN)/python -m tools.messages

# Dependency groups need pip 25.1.
.venv/has-rulewood: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Rulewood needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/has-test .venv/has-lint .venv/has-bench: .venv/has-%: .venv/has-rulewood
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
