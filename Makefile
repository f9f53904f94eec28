# A thin front on CMake. `make TORCH=...` names a PyTorch install; see scripts/setup.sh.
BUILD ?= build
JOBS ?= $(shell nproc)
SHELL := bash
PREFIX ?= /usr/local
export TORCH CMAKE_OPTIONS REPLACE_KTORCH

in_environment = source $(BUILD)/environment.sh &&

.PHONY: all setup score install-score demo test sanitize fuzz install package bench reference lint format clean
.NOTPARALLEL:

all: setup
	@$(in_environment) cmake --build $(BUILD) --parallel $(JOBS)

setup:
	@scripts/setup.sh $(BUILD)

# kilnscore.so, the C library and the runner, in $(BUILD)/score. They need no PyTorch.
score:
	@scripts/score.sh $(BUILD)/score $(JOBS)

demo: all
	@$(BUILD)/bin/kiln examples/digits.q

# `make test ONLY=runner` runs the tests whose names match.
test: all
	@$(in_environment) scripts/fetch-kx-library.sh $(BUILD)
	@$(in_environment) scripts/fetch-peers.sh $(BUILD)
	@$(in_environment) cmake --build $(BUILD) --parallel $(JOBS) --target test_programs
	@$(in_environment) ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure \
		--no-tests=error $(if $(ONLY),--tests-regex '$(ONLY)')

# The suite under ASan and UBSan, then the threaded tests under TSan. It takes ONLY too.
sanitize: setup
	@$(in_environment) scripts/sanitize.sh $(BUILD) $(JOBS) '$(ONLY)'

# With QHOME, also into that kdb+ or KDB-X. REPLACE_KTORCH=1 replaces another ktorch.so.
install install-score: export KILN_PREFIX = $(PREFIX)
install: setup
	@$(in_environment) scripts/install.sh $(BUILD) $(JOBS)

install-score:
	@scripts/score.sh $(BUILD)/score $(JOBS)

# `make package ONLY=kilnscore` builds that one alone.
package:
	@scripts/package.sh $(BUILD) $(ONLY)

# `make bench ONLY=tables` runs one. KTORCH_SO=/path/to/ktorch.so adds ktorch as a peer.
# `make bench ONLY=scoring CASES=lstm` runs the scoring cases whose names match.
bench: all
	@$(in_environment) "$$KILN_PYTHON" bench/run.py $(BUILD)/bin/kiln $(ONLY)

reference: all
	@$(BUILD)/bin/kiln scripts/reference.q >docs/reference.md
	@$(in_environment) "$$KILN_PYTHON" bench/chart.py >docs/speed.svg

lint: all
	@$(in_environment) scripts/lint.sh $(BUILD)

format:
	@scripts/lint.sh --format

# `make fuzz ONLY=csv SECONDS=60` runs one target for a minute.
fuzz: all
	@$(in_environment) scripts/fuzz.sh $(BUILD) $(JOBS) $(or $(SECONDS),600) $(ONLY)

clean:
	rm -rf $(BUILD)
