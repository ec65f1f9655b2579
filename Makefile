PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
BENCHMARKS ?= suggest_all reading one_user commands live filters service service_memory sync cypher neo4j_loading neo4j_live spark quality learned

.PHONY: demo check quick lint test benchmarks

demo: .venv/.core
	$(BIN)/fofgraph load import/community.csv --users import/people.csv --replace
	$(BIN)/fofgraph suggest ana --top 10

# The sample gets a home of its own, so that it never meets a graph of yours.
demo: export FOFGRAPH_HOME := .venv/demo
unexport NEO4J_URI

check: .venv/.test
	$(MAKE) --no-print-directory --jobs 2 lint test

quick: .venv/.test
	$(MAKE) --no-print-directory --jobs 2 lint test PYTEST_OPTIONS=--quick

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Hundreds of tests start a process, and each would compile the source where PYTHONDONTWRITEBYTECODE is set.
test: .venv/.test
	$(BIN)/python -m compileall -q fofgraph
	$(PYTEST) $(PYTEST_OPTIONS)

benchmarks: .venv/.benchmarks
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit 1; done

$(BIN)/python:
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv .venv

.venv/.core .venv/.test .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/python
	@$(BIN)/python scripts/check_python.py
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter-out core,$*),[$*])"
	touch $@
