PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo check benchmarks

demo: .venv/.core
	$(BIN)/fofgraph load import/community.csv
	$(BIN)/fofgraph suggest ana --top 10

# The sample gets a home of its own, so that it never meets a graph of yours.
demo: export FOFGRAPH_HOME := .venv/demo
unexport NEO4J_URI

check: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

benchmarks: .venv/.benchmarks
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit 1; done

BENCHMARKS ?= suggest_all reading one_user commands cypher neo4j_loading spark quality

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
