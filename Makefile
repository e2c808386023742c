# A linker, and a Vulkan driver. Mesa's covers AMD and Intel GPUs, and draws on the CPU without one.
DRAW_PACKAGES := gcc libc6-dev libvulkan1 mesa-vulkan-drivers
WINDOW_PACKAGES := libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
TEST_PACKAGES := chromium fonts-wqy-microhei llvm-19 openssh-client openssh-server xdotool xvfb

HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname))
WAVELENS := cargo run --profile quick --locked --

FUZZ_SECONDS := 600

.PHONY: run test bench dist fuzz opcodes

run:
ifneq ($(HAS_DISPLAY),)
	@scripts/install-packages $(DRAW_PACKAGES) $(WINDOW_PACKAGES)
	$(WAVELENS) demo
else
	@scripts/install-packages $(DRAW_PACKAGES)
	$(WAVELENS) render demo -o demo.png
	$(WAVELENS) info demo
	@echo "There is no display, so the demo's picture is in $(CURDIR)/demo.png"
endif

test:
	@scripts/install-packages $(DRAW_PACKAGES) $(WINDOW_PACKAGES) $(TEST_PACKAGES)
	cargo test --locked

# TRACES names real traces and workloads to measure beside the synthetic ones.
bench:
	@scripts/install-packages $(DRAW_PACKAGES) $(WINDOW_PACKAGES) python3 xauth xvfb
	cargo build --release --locked
	python3 -m benches.suite run $(TRACES) --wavelens "$${CARGO_TARGET_DIR:-target}/release/wavelens"

dist:
	@scripts/install-python-tools -r scripts/dist-requirements.txt
	PATH="$(CURDIR)/target/python/bin:$$PATH" scripts/dist

fuzz:
	@scripts/install-packages g++
	mkdir -p target/fuzz-corpus
	WAVELENS_OBJDUMP= RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/scripts/rustc-with-coverage cargo run --locked --features fuzz --example fuzz -- \
	    target/fuzz-corpus -artifact_prefix=tests/fixtures/fuzzed/ -max_total_time=$(FUZZ_SECONDS) \
	    -max_len=16384 -timeout=20 -rss_limit_mb=2048

opcodes:
	cargo run --locked --example opcodes
