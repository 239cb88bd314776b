CORPUS ?= fixture
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: setup repro ablations benchmark entity-tables ship ship-small ship-entities test

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable ".[dask,pipeline,dev]"
	touch $@

# DVC needs to be told when the project was downloaded without git.
repro: setup
	@test -e .git || .venv/bin/dvc config --local core.no_scm true
	@.venv/bin/python -m stages.reproduce $(CORPUS)

# Tables 3 to 5 of Chen et al. 2024, as DVC experiments. Finished rows are kept.
ablations: CORPUS = ecb gvc
ablations: setup
	.venv/bin/python -m benchmarks.ablations $(CORPUS)

# Train the general model, and put it into the package.
ship:
	$(MAKE) repro CORPUS=general
	install -m 644 data/runs/general/model/* cdecr/pretrained/
	.venv/bin/python -m benchmarks.calibration cdecr/pretrained --write

ship-small:
	$(MAKE) repro CORPUS=general-small
	install -D -m 644 -t cdecr/pretrained/small data/runs/general-small/model/*
	.venv/bin/python -m benchmarks.calibration cdecr/pretrained/small --preset fast --write

ship-entities:
	$(MAKE) repro CORPUS=general-entities
	install -D -m 644 -t cdecr/pretrained/entities data/runs/general-entities/model/*

# The tables of Khosla et al. 2021. Finished runs are kept.
entity-tables: CORPUS = ontogum
entity-tables: repro
	.venv/bin/python -m benchmarks.entity_tables "$(CORPUS)"

benchmark: repro
	.venv/bin/python -m benchmarks.speed --corpus "$(CORPUS)" $(if $(NEWS),--news "$(NEWS)")

test: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
