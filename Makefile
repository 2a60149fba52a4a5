# Each target is a thin call to scripts/dev.py, which also runs on Windows without make.
PYTHON ?= python3

.PHONY: run test lint format setup pin models bench freeze

run:
	@$(PYTHON) scripts/dev.py run $(ARGS)

test lint format setup pin models bench freeze:
	@$(PYTHON) scripts/dev.py $@ $(ARGS)
