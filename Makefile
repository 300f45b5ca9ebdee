# TensorFlow has no build for a later Python.
PYTHON ?= python3.14
VENV ?= .venv
EXTRAS ?= dev
BIN = $(VENV)/bin
# PyTorch and transformers live apart from the product. Without them, the parity tests are skipped.
REFERENCES ?= .venv-references

.PHONY: run test lint install references

# The main experiment, eu_es_backtranslation, unless ARGS has another --exp.
run: install
	$(BIN)/python -m mtm_tf.experiments.run $(ARGS)

test: install
	REFERENCE_PYTHON=$$(test -e $(REFERENCES)/installed && echo $(abspath $(REFERENCES))/bin/python) \
		$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/installed

references: $(REFERENCES)/installed

$(VENV)/installed: setup.py
	$(if $(shell command -v $(PYTHON)),,$(error Python 3.14 is needed. Name it with PYTHON=/path/to/python))
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@

$(REFERENCES)/installed: tests/reference/requirements.txt
	$(PYTHON) -m venv $(REFERENCES)
	$(REFERENCES)/bin/python -m pip install --quiet --requirement $<
	touch $@
