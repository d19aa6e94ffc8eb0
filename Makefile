# Needs only Python 3.11 or later, pip and make. uv goes into .tools, the project into .venv.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.ready
# The tests start many processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test bench lint format lock clean

install: $(READY)

demo: $(READY)
	$(BIN)/sqlverdict demo

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

bench: $(READY)
	$(BIN)/python benchmarks/all.py $(or $(DATA),$(error say where Spider and BIRD are: make bench DATA=folder))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

lock: $(UV)
	$(UV) lock

clean:
	rm -rf .venv .tools dist

# --target needs no venv module, which some distributions ship apart from Python.
$(UV):
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools "uv>=0.13,<0.14"

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	touch $@
