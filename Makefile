# make pipeline                                       the practice site, into output/demo
# make pipeline STATE=california CONTACT=me@uni.edu   Leafly, into output/california; also CITY and BASE_URL
# make pipeline INPUT=menus.csv                       your own file or folder, into output/menus
# make pipeline SHOPS=shops.txt CONTACT=me@uni.edu    online shops, into output/shops
# OUT names another folder, and ARGS adds options of `leafly run`.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: pipeline install test test-slow test-wheel test-cluster lint bench docs

# Values reach the shell as variables, so that spaces and quotes in them stay text.
pipeline: install
	@set --; out=demo; \
	if [ -n "$$INPUT" ]; then set -- "$$INPUT"; out=$$(basename -- "$$INPUT"); out=$${out%.*}; fi; \
	if [ -n "$$SHOPS" ]; then set -- "$$@" --shops "$$SHOPS"; out=$${SHOPS##*/}; out=$${out%.*}; fi; \
	if [ -n "$$STATE" ]; then set -- "$$@" --state "$$STATE"; out=$$STATE; fi; \
	if [ -n "$$CITY" ]; then set -- "$$@" --city "$$CITY"; out=$$out-$$CITY; fi; \
	if [ -n "$$BASE_URL" ]; then set -- "$$@" --base-url "$$BASE_URL"; fi; \
	if [ $$# = 0 ]; then set -- --demo; elif [ -n "$$CONTACT" ]; then set -- "$$@" --contact "$$CONTACT"; fi; \
	exec $(BIN)/leafly run "$$@" --out "$${OUT:-output/$${out:-run}}" $(ARGS)

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m 'not cluster and not slow and not wheel' $(ARGS)

test-slow: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto -m 'slow and not cluster' $(ARGS)

test-wheel: .venv/.installed-dev
	$(BIN)/pytest -m wheel tests/test_plain_install.py $(ARGS)

test-cluster: .venv/.installed-spark
	$(BIN)/pytest -m cluster -s tests/jobs/runtime/cluster $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# INPUT=table.parquet times the processing on that table instead of a generated one.
bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $${INPUT:+--table "$$INPUT"} $(ARGS)

docs: install
	$(BIN)/python -m leafly_crawler.publish.dictionary > docs/data-dictionary.md

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or later. Name one: make PYTHON=python3.13")'
	@echo "Installing into .venv (first time only)"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(PIP) --editable .
	@$(BIN)/python -m compileall -q leafly_crawler mapreduce_jobs
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(PIP) --editable '.[dev,redis]'
	@touch $@

.venv/.installed-spark: .venv/.installed-dev
	$(PIP) --editable '.[spark]'
	@touch $@
