# Each target installs what it lacks. `make help` lists them.

PROFILE ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

BUILT := $(or $(CARGO_TARGET_DIR),target)/$(CARGO_BUILD_TARGET:%=%/)$(patsubst dev,debug,$(PROFILE))
# scripts/for-aarch64 sets this.
DIST := dist$(CROSS_ARCH:%=-%)
PEERS := $(shell scripts/install-peers)
TOOLS := $(PEERS)/venvs/tools/bin
ICPX := $(PEERS)/dpcpp/bin/icpx -fsycl
LINK_URSA := -Idist/include -Ldist/lib -Wl,-rpath,"$(CURDIR)/dist/lib" -lur_loader

.PHONY: help build dist install wheel sdist tarball demo test test-clients test-cpus bench fuzz lint clean
.PHONY: python-tools client-programs bench-programs
.DEFAULT_GOAL := dist

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 15

build:
	@scripts/install-packages build
	cargo build --package ursa --package ursa-cli --profile $(PROFILE)

dist: build ## Lay out the command, libraries and headers in dist/; PROFILE=dev builds quicker
	DESTDIR= scripts/lay-out $(BUILT) $(DIST)

install: build ## Lay out the same in PREFIX
	scripts/lay-out $(BUILT) "$(PREFIX)"

wheel: python-tools ## Build dist/wheels/ursa_rt-*.whl
	PROFILE=$(PROFILE) $(TOOLS)/pip wheel --disable-pip-version-check --no-deps -w $(DIST)/wheels .

sdist: ## Pack the sources for pip, as dist/archives/ursa_rt-*.tar.gz
	@python3 packaging/wheel_backend.py dist/archives

tarball: build ## Pack the tree of dist/, for machines without Python, as dist/archives/ursa-*.tar.gz
	@scripts/pack-tarball $(BUILT) $(DIST)/archives

demo: dist ## Run a kernel through the C API, and write its picture
	@scripts/install-packages demo
	@mkdir -p build/demo
	$(or $(LLVM_SYS_221_PREFIX),/usr/lib/llvm-22)/bin/clang --target=spirv64 -cl-std=CL2.0 -O1 \
		-c examples/c/julia.cl -o build/demo/julia.spv
	$(CC) -O2 -Wall -Wextra examples/c/julia.c -o build/demo/julia $(LINK_URSA) -lpng -lm
	build/demo/julia build/demo/julia.spv build/demo/julia.png

test: dist ## Run the Rust tests, and the C and C++ conformance tests
	@scripts/install-packages test
	cargo test --workspace --profile $(PROFILE)
	cmake -S tests -B build/tests -DURSA_DIST="$(CURDIR)/dist" -DCARGO_PROFILE=$(PROFILE)
	cmake --build build/tests --parallel $(JOBS)
	ctest --test-dir build/tests --parallel $(JOBS) --output-on-failure

test-clients: dist wheel ## Run SYCL, Python and OpenCL clients; FULL=1 adds their whole suites
	@scripts/install-packages demo test clients $(if $(FULL),suites)
	@scripts/install-peers dpcpp >/dev/null
	$(MAKE) --jobs $(JOBS) client-programs
	$(TOOLS)/pytest tests/clients $(if $(FULL),,-m 'not full') $(if $(ONLY),-k '$(ONLY)')

test-cpus: ## Run the kernel tests at each older x86-64 level, and on AArch64 under qemu
	@scripts/install-packages build test
	for level in x86-64 x86-64-v2 x86-64-v3; do \
		URSA_CPU=$$level cargo test --workspace --profile $(PROFILE) --test exec --test difftest || exit; \
	done
	scripts/test-aarch64 --package ursa-exec
	scripts/test-aarch64 conformance

bench: dist python-tools ## Time Ursa beside its rivals, and draw the chart; ONLY= picks benchmarks
	@scripts/install-packages bench
	@scripts/install-peers dpcpp pocl >/dev/null
	$(MAKE) --jobs $(JOBS) bench-programs
	$(TOOLS)/python benches/run.py $(ONLY)

fuzz: ## Run each fuzz target for FUZZ_SECONDS, or 60; ONLY= picks targets
	scripts/fuzz $(or $(FUZZ_SECONDS),60) $(ONLY)

lint: python-tools ## Check formatting, and run the linters
	@scripts/install-packages build test lint
	cargo fmt --all --check
	cargo clippy --workspace --profile $(PROFILE) --all-targets --features ursa-fuzz/libfuzzer -- -D warnings
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(TOOLS)/mypy
	git grep -lz '^#!.*sh$$' -- ':!*.md' ':!*.rs' | xargs -0 shellcheck

clean: ## Remove everything that was built
	cargo clean
	rm -rf build dist

python-tools:
	@scripts/install-venv tools >/dev/null

# SYCL programs are built once, by Intel's compiler, and know nothing of Ursa.

CLIENT_PROGRAMS := $(foreach level,O2 O0 g,features-$(level) image_scope_global-$(level)) extensions-O2 interop faults-g \
	gpus-g debugged root_group-O2
BENCH_PROGRAMS := kernels shapes

client-programs: $(addprefix build/sycl/,$(CLIENT_PROGRAMS) $(BENCH_PROGRAMS) saxpy heat)
bench-programs: $(addprefix build/sycl/,$(BENCH_PROGRAMS) saxpy) build/first_result build/opencl_host \
	build/first_result_opencl

build/first_result: benches/first_result.c examples/c/helpers.h | build/sycl
	$(CC) -O2 -Wall -Wextra $< -o $@ -Iexamples/c $(LINK_URSA)

build/first_result_opencl: benches/opencl/first_result.c | build/sycl
	$(CC) -O2 -Wall -Wextra $< -o $@ -lOpenCL

build/opencl_host: benches/opencl/host.c | build/sycl
	$(CC) -O2 -Wall -Wextra $< -o $@ -lOpenCL -lm

build/sycl:
	mkdir -p $@

build/sycl/%-O2: tests/clients/sycl/%.cpp | build/sycl
	$(ICPX) -O2 $< -o $@

build/sycl/%-O0: tests/clients/sycl/%.cpp | build/sycl
	$(ICPX) -O0 $< -o $@

build/sycl/%-g: tests/clients/sycl/%.cpp | build/sycl
	$(ICPX) -O2 -g $< -o $@

build/sycl/interop: tests/clients/sycl/interop.cpp | build/sycl
	$(ICPX) -O0 $< -o $@ -lOpenCL

build/sycl/debugged: tests/clients/sycl/debugged.cpp | build/sycl
	$(ICPX) -O0 -g $< -o $@

build/sycl/heat: examples/mpi/heat.cpp | build/sycl
	$(ICPX) -O2 -fp-model=precise $< -o $@ $$(mpicc --showme:compile) $$(mpicc --showme:link)

build/sycl/%: examples/sycl/%.cpp | build/sycl
	$(ICPX) -O2 $< -o $@

build/sycl/%: benches/sycl/%.cpp $(wildcard benches/sycl/*.hpp benches/sycl/*/*.hpp) | build/sycl
	$(ICPX) -O2 -fp-model=precise -fsycl-device-code-split=per_kernel $< -o $@
