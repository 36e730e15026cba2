# The everyday commands. docs/development.md describes them.

PYTHON ?= python3
JOBS ?= $(shell nproc)
export CMAKE_BUILD_PARALLEL_LEVEL = $(JOBS)
export CTEST_PARALLEL_LEVEL = $(JOBS)

BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n $(JOBS)
WITHOUT_GPUS := --gpu-share=0 --ignore=tests/gpu
IN_VENV := PATH="$(CURDIR)/$(BIN):$$PATH"
FROM_RELEASE := --verbose --no-build-isolation --no-deps --config-settings=build-dir=build/release
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
PACKAGES := $(shell grep -v '^\#' packages.txt)
ON_X86 := $(filter x86_64,$(shell uname -m))
# Only the tests need these: what builds and runs Cortex-M firmware, GPU drivers that need no GPU, a browser for the page
# of `litho check --html`, a voice for wake words, and what runs other instruction sets.
deps missing-test-deps: PACKAGES += gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
deps missing-test-deps: PACKAGES += clang-19 libclang-rt-19-dev llvm-19
deps missing-test-deps: PACKAGES += libegl1 libgl1-mesa-dri libgles2 mesa-vulkan-drivers vulkan-validationlayers
deps missing-test-deps: PACKAGES += chromium espeak-ng $(if $(ON_X86),g++-aarch64-linux-gnu libsimde-dev qemu-user)
CXX_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard '*.cc' '*.h'))
OPERATOR_DOCS := $(BIN)/python tests/operator_docs.py build/release/tests/litho_operator_table
KERNEL_TESTS := $(addprefix tests/,ops/test_binary.py ops/test_convolution.py ops/test_product.py \
  ops/test_wide_products.py test_graphs.py cpu)
SEEDS := $(CURDIR)/build/seeds
FUZZ_SECONDS ?= 1200
CONFORM := ../shared/acceptance/conform.py
# LiteRT answers this model with zeros, so it is no oracle for it: see BATCH_MATMUL among docs/numerics.md's departures.
NO_ORACLE := %/litert_static_w8_a16_quantized_k_einsum.tflite
CORPUS := $(filter-out $(NO_ORACLE),$(sort $(wildcard ../shared/corpus/*/*.tflite)))
MODELS := ../shared/corpus/models
# bench/cortex_m.py runs the four MLPerf Tiny models on both cores besides.
ON_CORES := microwakeword_v2_okay_nabu_i8 mnist_lstm_i8 kws_dscnn_small_i16
verify_on = $(BIN)/litho compile $(MODELS)/$(2).tflite --verify $(1) -o build/$(1)/$(2)

# Python was not built with the sanitizer, so its runtime, and the C++ one that it hooks, must be loaded first.
SANITIZED = PYTHONPATH=build/sanitizers/python ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)"

.PHONY: wheel test-packages test-threads fuzz
.PHONY: demo test test-aarch64 test-full docs conform compile-corpus cortex-m lint format install venv deps missing-deps missing-test-deps clean
.NOTPARALLEL:

# Less optimisation, and only this machine's instruction set, build sooner. The microkernels keep their own optimisation.
demo: missing-deps
	cmake -S . -B build/demo -G Ninja -DLITHO_UNITY=ON -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DLITHO_HOST_SET_ONLY=ON \
	  -DLITHO_GPU=OFF
	cmake --build build/demo --target litho_cli
	build/demo/bin/litho run examples/digits/digits.tflite examples/digits/digit.png --labels examples/digits/labels.txt

test: install $(if $(ON_X86),test-aarch64)
	ctest --preset release
	$(OPERATOR_DOCS) --check
	rm -rf $(SEEDS) && mkdir $(SEEDS)
	LITHO_SAVE_MODELS=$(SEEDS) $(PYTEST)
	$(BIN)/python tests/fuzz/run.py build/release $(SEEDS) --runs 15000

test-aarch64: missing-test-deps
	cmake -S tests/microkernels -B build/aarch64 -G Ninja --toolchain $(CURDIR)/tests/microkernels/aarch64.cmake \
	  -DLITHO_WERROR=ON
	cmake --build build/aarch64
	ctest --test-dir build/aarch64 --output-on-failure --no-tests=error

test-packages: install wheel
	$(PYTEST) tests/packages/test_built.py

test-threads: missing-deps
	cmake --preset threads
	cmake --build --preset threads
	TSAN_OPTIONS=halt_on_error=1 build/threads/tests/stress/litho_stress_tests --gtest_filter='Threads.*'

# The seeds are the models that `make test` leaves.
fuzz: missing-test-deps venv $(if $(wildcard $(SEEDS)/*),,test)
	cmake --preset fuzz
	cmake --build --preset fuzz
	$(BIN)/python tests/fuzz/run.py build/fuzz $(SEEDS) --seconds $(FUZZ_SECONDS)

test-full: test test-packages
	$(BIN)/pytest -q tests/packages/test_from_sources.py
	$(PYTEST) --hypothesis-profile=thorough --gpu-share=1
	$(BIN)/pytest -q tests/applications/face_detection.py
	LITHO_ISA=portable $(PYTEST) $(WITHOUT_GPUS)
ifneq ($(ON_X86),)
	LITHO_ISA=avx512_emulated $(PYTEST) $(WITHOUT_GPUS) $(KERNEL_TESTS)
	LITHO_ISA=avxvnni_emulated $(PYTEST) $(WITHOUT_GPUS) $(KERNEL_TESTS)
endif
	cmake --preset sanitizers
	cmake --build --preset sanitizers
	ctest --preset sanitizers
	$(SANITIZED) $(PYTEST) $(WITHOUT_GPUS) --capture=sys --c-sanitizers
	$(MAKE) test-threads fuzz FUZZ_SECONDS=60
	$(MAKE) conform
	$(MAKE) conform CONFORM_ARGS="--backends reference"
	$(MAKE) conform CONFORM_ARGS="--rounding micro"
	$(MAKE) conform CONFORM_ARGS="--backends vulkan,cpu,reference"
	$(MAKE) conform CONFORM_ARGS="--backends gles,cpu,reference"
	$(MAKE) compile-corpus

docs: install
	$(OPERATOR_DOCS)

conform: install
ifneq ($(wildcard $(CONFORM)),)
	@$(BIN)/python $(CONFORM) --batches $(CONFORM_ARGS) $(CORPUS)
else
	@echo "Skipping the conformance check: there is no $(CONFORM)."
endif

compile-corpus: install
ifneq ($(wildcard $(MODELS)),)
	$(BIN)/python tests/compile_corpus.py --jobs $(JOBS) $(MODELS)
else
	@echo "Skipping the models as generated C: there is no $(MODELS)."
endif

cortex-m: install
ifneq ($(wildcard $(MODELS)),)
	$(BIN)/python bench/cortex_m.py $(MODELS)
	for model in $(ON_CORES); do \
	  $(call verify_on,cortex-m4,$$model) && $(call verify_on,cortex-m55,$$model) || exit; \
	done
	$(call verify_on,cortex-m0,mlperf_kws_dscnn_i8)
else
	@echo "Skipping the models on emulated cores: there is no $(MODELS)."
endif

lint: install
	$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/run-clang-tidy.py -quiet -hide-progress -j $(JOBS) -p build/release -clang-tidy-binary $(BIN)/clang-tidy \
	  '^$(CURDIR)/(src|capi|cli|python|examples|tests|build/release/.*/Unity)/'

format: venv
	$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

# One build, in the preset's folder, gives both the C++ tests and the wheel that the Python tests import.
install: missing-test-deps venv
	cmake --preset release
	$(IN_VENV) pip install $(FROM_RELEASE) .

# The same build, less the emulated instruction sets. auditwheel copies in the libraries that it links.
wheel: venv
	rm -rf dist build/wheel
	cmake --preset release -DLITHO_EMULATED_SETS=OFF
	$(IN_VENV) pip wheel $(FROM_RELEASE) --config-settings=build.targets=litho_package --wheel-dir build/wheel .
	$(IN_VENV) auditwheel repair --wheel-dir dist build/wheel/*.whl
	$(BIN)/python python/add_licences.py dist/*.whl
	$(BIN)/python -m build --sdist --no-isolation

venv: missing-deps .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --group dev
	touch $@

deps:
	$(SUDO) apt-get update
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $(PACKAGES)

# Where there is no dpkg, CMake names what is missing.
missing-deps missing-test-deps:
	@if command -v dpkg-query >/dev/null && \
	  dpkg-query --show --showformat='$${db:Status-Status}\n' $(PACKAGES) 2>&1 | grep -qvx installed; then \
	  $(MAKE) deps PACKAGES="$(PACKAGES)"; \
	fi

clean:
	rm -rf build dist .venv
