# The everyday commands. Each installs what it lacks; CMake does the building.
#
#   make run [ARGS="..."]   builds for this machine, and runs `lanefold ARGS` or a sample
#   make all                builds every target, the emulator, the Python package and the tests
#   make test               builds all, and runs the C, command-line and Python tests
#   make bench [ARGS="..."] times every operation beside its peers
#   make lint, test-sanitize, test-neon, test-wheel: the rest of .ci/run; see docs/testing.md

VENV ?= .venv
SAMPLE = reduce examples/data/sample.npy --op mean --axes 0
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
CTEST = ctest --parallel 2 --output-on-failure --timeout 900 --test-dir
PYTHON = PYTHONPATH=$(CURDIR)/build/python $(VENV)/bin/python

.PHONY: all configure configure-local run test bench lint test-sanitize test-neon test-wheel clean
.NOTPARALLEL:

all: configure
	cmake --build build

configure:
	@scripts/install build python test
	$(CONFIGURE) -B build -DLANEFOLD_TARGETS="$(or $(LANEFOLD_TARGETS),all)" -ULANEFOLD_ISAS \
	    -DLANEFOLD_TESTS=ON -DLANEFOLD_PYTHON=ON

# Keeps the configuration of an earlier `make all`.
configure-local:
	@scripts/install build
	@test -e build/build.ninja -a -z "$(LANEFOLD_TARGETS)" || $(CONFIGURE) -B build >&2 \
	    -DLANEFOLD_TARGETS="$(or $(LANEFOLD_TARGETS),$$(scripts/local-targets))" \
	    -DLANEFOLD_ISAS="$$(scripts/local-isa)" -DLANEFOLD_TESTS=OFF -DLANEFOLD_PYTHON=OFF

# Only the command itself writes to standard output.
run: configure-local
	@cmake --build build --target lanefold_cli >&2
	@build/lanefold $(or $(ARGS),$(SAMPLE))

test: all
	@scripts/venv $(VENV) test
	$(CTEST) build
	LANEFOLD_BUILD=$(CURDIR)/build $(PYTHON) -m pytest -q -n 2 tests/cli tests/python

# CUB is a peer where there is a GPU and nvcc.
bench: configure-local
	@scripts/venv $(VENV) bench
	@$(CONFIGURE) -B build -DLANEFOLD_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python >&2
	@cmake --build build >&2
	@if [ "$$(scripts/local-targets)" != none ] && ninja -C build -t query bench_cub >/dev/null 2>&1; \
	    then cmake --build build --target bench_cub >&2; fi
	@LANEFOLD_BUILD=$(CURDIR)/build $(PYTHON) -m bench $(ARGS)

lint: configure
	@scripts/install lint
	@scripts/venv $(VENV) lint
	scripts/lint build $(VENV)

test-sanitize:
	@scripts/install build test sanitize
	@scripts/venv $(VENV) test
	$(CONFIGURE) -B build/sanitize -DLANEFOLD_SANITIZE=ON -DLANEFOLD_TARGETS=emulator -DLANEFOLD_PYTHON=OFF
	cmake --build build/sanitize
	LANEFOLD_TEST_SIZE=1 LANEFOLD_TEST_SEED=2 LANEFOLD_TEST_CASES=2756 $(CTEST) build/sanitize -R cases
	LANEFOLD_TEST_SIZE=0 LANEFOLD_TEST_BACKENDS=emu64,cpu/baseline/3 \
	    $(CTEST) build/sanitize -E 'cases|large'
	LANEFOLD_BUILD=$(CURDIR)/build/sanitize $(PYTHON) -m pytest -q -n 2 tests/cli

test-neon:
	@scripts/install build arm64
	CMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/arm64.toolchain.cmake \
	    $(CONFIGURE) -B build/arm64 -DLANEFOLD_TARGETS=none
	cmake --build build/arm64
	LANEFOLD_TEST_SIZE=1 LANEFOLD_TEST_CASES=2756 LANEFOLD_TEST_BACKENDS=cpu/neon/1,cpu/neon/3 \
	    $(CTEST) build/arm64 -E large

test-wheel:
	@scripts/install build python
	scripts/test-wheel

clean:
	rm -rf build
