# A linker, and a Vulkan driver. Mesa's covers AMD and Intel GPUs, and draws on the CPU without one.
DRAW_PACKAGES := gcc libc6-dev libvulkan1 mesa-vulkan-drivers
WINDOW_PACKAGES := libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
TEST_PACKAGES := chromium xdotool xvfb

HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname))
WAVELENS := cargo run --release --locked --

.PHONY: run test

run:
ifneq ($(HAS_DISPLAY),)
	@scripts/install-packages $(DRAW_PACKAGES) $(WINDOW_PACKAGES)
	$(WAVELENS) demo
else
	@scripts/install-packages $(DRAW_PACKAGES)
	@# Mesa's device-select layer looks for a display, and prints errors when there is none.
	NODEVICE_SELECT=1 $(WAVELENS) render demo -o demo.png
	$(WAVELENS) info demo
	@echo "There is no display, so the demo's picture is in $(CURDIR)/demo.png"
endif

test:
	@scripts/install-packages $(DRAW_PACKAGES) $(WINDOW_PACKAGES) $(TEST_PACKAGES)
	cargo test --locked
