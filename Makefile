PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-v8 check fuzz bench

demo: $(INSTALLED)
	$(BIN)/onbar run examples/opening-range-break --market equity-5m --from 2024-03-04 --to 2024-03-15 --tz America/New_York

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist loadfile
	$(BIN)/pytest -n auto --engine v8 --one-in 20 tests/runtime --ignore tests/runtime/test_properties.py --ignore tests/runtime/test_engines.py

test-v8: $(INSTALLED)
	$(BIN)/pytest -n auto --engine v8 tests/runtime
	$(BIN)/pytest -n auto --engine v8 tests/hostile/test_corpus.py -k v8

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	for config in $$(git ls-files '*/tsconfig.json'); do $(BIN)/node node_modules/typescript/bin/tsc --checkJs -p $$config || exit 1; done

fuzz: $(INSTALLED)
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m fuzz
	$(BIN)/python -m fuzz.definitions

bench: $(INSTALLED)
	$(BIN)/python benchmarks/peers.py

$(INSTALLED): pyproject.toml package.json hatch_build.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	@# uv is much quicker, but does not read pip's settings, such as a mirror.
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]' || $(BIN)/pip install --editable '.[dev]'
	touch $@
