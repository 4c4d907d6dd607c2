# Each target sets up what it needs in .venv, from nothing but Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-pretrained lint benchmarks gallery

run: $(VENV)/has-run
	@$(BIN)/python -m tui_nlp $(ARGS)

test: $(VENV)/has-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup -q $(ARGS)

# Downloads 2 GB of models.
test-pretrained: $(VENV)/has-test $(VENV)/has-pretrained
	$(BIN)/python -m pytest -m pretrained -q $(ARGS)

# mypy reads the types of the pretrained extra, which comes with the tests.
lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/has-test $(VENV)/has-benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

gallery: $(VENV)/has-test $(VENV)/has-gallery
	$(BIN)/python -m gallery $(ARGS)

$(VENV)/has-run: pyproject.toml requirements/run.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements/run.txt -e .
	$(BIN)/python -m compileall -q tui_nlp
	@touch $@

.PRECIOUS: $(VENV)/has-%
$(VENV)/has-%: requirements/%.txt $(VENV)/has-run
	$(BIN)/python -m pip install --quiet -r requirements/run.txt -r $<
	@touch $@
