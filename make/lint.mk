.PHONY: lint format lint-tools

LLVM := 22
SOURCES = $(shell git ls-files '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh')
VENV := $(BUILD)/lint-venv

lint-tools:
	@$(NEED) git clang-$(LLVM) clang-format-$(LLVM) clang-tidy-$(LLVM) libomp-$(LLVM)-dev python3-venv
	@test -x $(VENV)/bin/mypy || \
	  { $(PYTHON) -m venv --system-site-packages $(VENV) && $(VENV)/bin/pip install -q ruff==0.17.8 mypy==2.5.0; }

## Develop
lint: all lint-tools ## clang-format, clang-tidy, ruff and mypy
	clang-format-$(LLVM) --dry-run -Werror $(SOURCES)
	$(VENV)/bin/ruff check . && $(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy $$(git ls-files '*.py' ':!tests')
	$(PYTHON) scripts/tidy.py --program clang-tidy-$(LLVM) $(BUILD)

format: lint-tools ## format the sources in place
	clang-format-$(LLVM) -i $(SOURCES)
	$(VENV)/bin/ruff format .
