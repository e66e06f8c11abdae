PYTHON ?= python3
ARGS ?= --env LunarLanderContinuous-v2
BIN = .venv/bin

.PHONY: install train evaluate test lint test-paddle2 benchmark

install: .venv/installed

.venv/installed: pyproject.toml setup.py requirements/parl.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev,onnx,ray,tensorboard,tune]" --requirement requirements/parl.txt
	$(BIN)/python -m pip install --quiet --no-deps parl==2.2.1
	touch $@

train: install
	$(BIN)/python train.py $(ARGS)

evaluate: install
	$(BIN)/python evaluate.py --restore

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Paddle 2.6.2 is what `pip install paddlepaddle-gpu` brings. This environment has no PARL.
.venv-paddle2/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv-paddle2
	.venv-paddle2/bin/python -m pip install --quiet --editable . paddlepaddle==2.6.2 pytest hypothesis scipy
	touch $@

test-paddle2: .venv-paddle2/installed
	.venv-paddle2/bin/python -m pytest -m "not slow"

benchmark: install
	$(BIN)/python benchmarks/speed.py
