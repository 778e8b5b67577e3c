# A thin layer over the ttt command. The README has the same steps without make.
PYTHON ?= python3
VENV_PYTHON := .venv/bin/python
TTT := $(VENV_PYTHON) -m ttt_core
INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check
CHECK_PYTHON = $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	{ echo "Python 3.11 or later is needed. Name one like this: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
LINT_IMPORTS := $(VENV_PYTHON) -c 'from importlinter.cli import lint_imports_command as run; run()' --no-logo

.DEFAULT_GOAL := help
.PHONY: help report studies lab play handin test lint bench clean

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-8s %s\n", $$1, $$2}'

report: .venv/installed ## Train the agent; write report/report.pdf, report/report.html and figures/; FRESH=1 reuses nothing
	@$(TTT) report $(if $(FRESH),--fresh)

studies: .venv/installed ## Build the companion volume, report/studies.pdf; NOTEBOOK=01_blackjack builds one study alone
	@$(TTT) studies $(if $(FRESH),--fresh) $(foreach name,$(NOTEBOOK),'$(name)')

lab: .venv/installed ## Open the notebooks in JupyterLab
	@$(TTT) lab

play: .venv/installed ## Open the click-to-play board in JupyterLab
	@$(TTT) lab 05_play

handin: .venv/installed ## Build, then pack everything to hand in as report/handin.zip
	@$(TTT) handin

test: .venv/installed-dev ## Run the tests
	$(VENV_PYTHON) -m pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev ## Check style, types and the order of imports
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m mypy
	$(LINT_IMPORTS)
	$(LINT_IMPORTS) ttt_studies/imports.toml

bench: .venv/installed-liteefg ## Measure speed side by side with OpenSpiel, LiteEFG and Gymnasium; about twenty minutes
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/peers.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/games.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/search.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/parallel.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/arena.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/blackjack.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/hidden.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/geister.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/ppo.py
	TQDM_DISABLE=1 $(VENV_PYTHON) benchmarks/scaling.py
	$(VENV_PYTHON) benchmarks/export.py

clean: PYTHON := $(or $(wildcard $(VENV_PYTHON)),$(PYTHON))
clean: ## Remove the built PDFs, their figures and the caches; your own files and .venv stay
	@$(CHECK_PYTHON)
	@$(PYTHON) -B -m ttt_core clean
	@rm -rf .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

.venv/installed: requirements.txt pyproject.toml
	@$(CHECK_PYTHON)
	@echo "Installing into .venv. This takes a minute or two, once."
	@test -x $(VENV_PYTHON) || $(PYTHON) -m venv --clear .venv
	@$(VENV_PYTHON) -m pip --version >/dev/null 2>&1 || $(VENV_PYTHON) -m ensurepip >/dev/null
	$(INSTALL) --only-binary :all: -r requirements.txt
	$(INSTALL) --no-deps -e .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	@touch $@

# Apart from the rest, as OpenSpiel has no wheels for some of our platforms.
.venv/installed-peers: .venv/installed-dev
	$(INSTALL) --prefer-binary -c requirements-dev.txt -e ".[peers]"
	@touch $@

# It is compiled from source, so the other benchmarks go on if that fails. Its CFR+ needs no JAX.
.venv/installed-liteefg: .venv/installed-peers
	-$(INSTALL) --no-deps liteefg==1.0.0 && touch $@
