PYTHON ?= python3
BIN := .venv/bin
DATA := ../shared/data

DEMO_PACKAGES := python3-venv libportaudio2 espeak-ng asterisk-core-sounds-fr-g722 asterisk-core-sounds-en-g722
TEST_PACKAGES := $(DEMO_PACKAGES) asterisk-core-sounds-fr asterisk-core-sounds-en pocketsphinx-testdata \
	ffmpeg libzvbi0 libltc11 time faketime snmptrapd libasound2-plugins pulseaudio pulseaudio-utils \
	gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-bad \
	postgresql circuslinux-data frozen-bubble-data \
	mtools grub-common systemd rauc squashfs-tools gpg debian-archive-keyring bluez dbus-daemon python3-dbusmock
IMAGE_PACKAGES := mmdebstrap genimage rauc squashfs-tools mtools dosfstools gpg debian-archive-keyring qemu-user-static binfmt-support
QEMU_PACKAGES := qemu-system-x86 ovmf qemu-system-arm qemu-efi-aarch64 ipxe-qemu systemd-container fdisk netcat-openbsd
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Asked for as the caller, so that root neither downloads the model again nor keeps the key.
MODEL = $$($(BIN)/captionbox build-model)
KEYS = $$($(BIN)/python -c 'from firmware.store.home import home; print(home())')/firmware-key
KENLM_PACKAGES := cmake g++ zlib1g-dev libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev
LMPLZ := build/kenlm/bin/lmplz
TRAINING_PACKAGES := flite flight-of-the-amazon-queen tuxpaint-stamps-default \
	fillets-ng-data fillets-ng-data-cs fillets-ng-data-nl asterisk-moh-opsound-wav wesnoth-1.16-music
COMPUTING_TESTS := tests/decoder_core tests/provisioning tests/test_wheel.py $(patsubst %,tests/firmware/test_%.py, \
	caption_reading convert first_boot highlights month pop_on preparing repeats report roll_up timeline transcripts updates word_lists)
# Emulated, a sentence takes minutes.
ARM_TESTS ?= $(addprefix tests/decoder_core/test_,words.py ripeness.py model_folder.py \
	recogniser.py::test_a_pause_flushes_the_last_word) -k "not a_build_needs"

.PHONY: demo test test-box test-learning test-night test-console test-pico test-arm test-install test-image lint bench install image install-box adapter phones programme rival-weights lock

demo: .venv/box
	$(BIN)/captionbox demo

# The box's tests mostly wait for real time to pass. The others compute meanwhile, and give way to them.
test: .venv/test $(LMPLZ)
	@$(MAKE) --no-print-directory --jobs=2 --keep-going --output-sync test-box test-learning

test-box: .venv/test
	$(BIN)/pytest $(addprefix --ignore ,tests/browser tests/pico $(COMPUTING_TESTS))

test-learning: .venv/test $(LMPLZ)
	nice -n 19 $(BIN)/pytest -p no:cacheprovider $(COMPUTING_TESTS)

test-night: .venv/test
	$(BIN)/pytest tests/provisioning/test_night.py -k a_name_in_a_feed

test-console: .venv/test
	@.ci/need-packages chromium fonts-dejavu-core
	$(BIN)/pytest tests/browser

test-pico: export PATH := $(abspath $(BIN)):$(PATH)
test-pico: .venv/test
	.ci/need-micropython build/micropython
	.ci/check-pico build/micropython
	$(BIN)/pytest tests/pico

test-arm: .venv/test
	@.ci/need-packages mmdebstrap qemu-user-static
	.ci/test-arm $(ARM_TESTS)

# With the newest libraries, and not those of the lock, as a user's pip takes them.
test-install: .venv/box
	$(PYTHON) -m venv --clear build/installed
	build/installed/bin/pip install --quiet "git+file://$(CURDIR)"
	cd / && "$(CURDIR)/build/installed/bin/captionbox" demo

test-image: BOARD ?= uefi-amd64
test-image: .venv/test
	@.ci/need-packages $(IMAGE_PACKAGES) $(QEMU_PACKAGES)
	$(SUDO) $(BIN)/python -m tests.image.build $(BOARD)
	$(SUDO) env BOARD=$(BOARD) $(BIN)/pytest -xvs tests/image/test_first_captions.py \
		$(if $(filter uefi-amd64,$(BOARD)),tests/image/test_installer.py tests/image/test_life.py)

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/bench $(LMPLZ) build/sounds/sounds.jsonl
	$(BIN)/python -m tests.bench $(BENCH)

install: .venv/bench

image: BOARD ?= pi5
image: .venv/image
	@.ci/need-packages $(IMAGE_PACKAGES)
	mkdir -p -m 700 "$(KEYS)" && mkdir -p images
	$(SUDO) $(BIN)/captionbox-fleet image --board $(BOARD) --model "$(MODEL)" --keys "$(KEYS)"

install-box: .venv/image
	$(SUDO) $(BIN)/captionbox-fleet install --model "$(MODEL)" $(if $(FILE),"$(FILE)")

build/voices/queen.flac: | .venv/test
	@.ci/need-packages $(TRAINING_PACKAGES)
	$(BIN)/python -m provisioning.training.debian_voices $(DATA)/text build/voices

adapter: .venv/test build/voices/queen.flac
	OPENBLAS_NUM_THREADS=1 $(BIN)/captionbox-fleet train --out build/adapter.npz \
		--french $(DATA)/speech/fr/manifest.jsonl --french $(DATA)/speech/fr_untranscribed --french build/voices/fr \
		--english $(DATA)/speech/en/manifest.jsonl --english $(DATA)/speech/many_voices/manifest.jsonl \
		--english build/voices/en --english build/voices/queen.flac \
		--other $(DATA)/speech/many_voices/manifest.jsonl --other $(DATA)/speech/many_voices/manifest.jsonl \
		--other build/voices/other \
		--sounds $(DATA)/sounds/manifest.jsonl --sounds /usr/share/asterisk/moh \
		--sounds /usr/share/games/fillets-ng/music --sounds /usr/share/games/wesnoth/1.16/data/core/music
	cp build/adapter.npz decoder_core/adapter/adapter.npz

phones: .venv/test build/voices/queen.flac
	OPENBLAS_NUM_THREADS=1 $(BIN)/captionbox-fleet train-phones --out decoder_core/adapter/phones.npz \
		--french $(DATA)/speech/fr/manifest.jsonl --french $(DATA)/speech/fr_untranscribed \
		--english $(DATA)/speech/en/manifest.jsonl --english $(DATA)/speech/many_voices/manifest.jsonl \
		--english build/voices/queen.flac --sounds $(DATA)/sounds/manifest.jsonl

build/sounds/sounds.jsonl: provisioning/programme/debian_sounds.py | .venv/test
	$(BIN)/python -m provisioning.programme.debian_sounds $(@D)

programme: .venv/test build/sounds/sounds.jsonl
	OPENBLAS_NUM_THREADS=1 $(BIN)/captionbox-fleet train-programme --out decoder_core/programme/programme.npz \
		--speech $(DATA)/speech/many_voices/manifest.jsonl --speech $(DATA)/speech/fr/manifest.jsonl \
		--speech $(DATA)/speech/en/manifest.jsonl --speech build/sounds/dialogue.jsonl \
		--sounds $(DATA)/sounds/manifest.jsonl --sounds build/sounds/sounds.jsonl

rival-weights: .venv/bench
	@.ci/need-packages flite libttspico-utils mbrola-fr1 mbrola-fr4 mbrola-ca1
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.bench.rival_weights

lock: .venv/image
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11.2 --all-extras --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

# What our n-gram models are checked against.
$(LMPLZ): | .venv/box
	@.ci/need-packages $(KENLM_PACKAGES)
	$(BIN)/pip download --quiet --no-deps --no-binary kenlm --dest build kenlm==0.3.0
	tar -xzf build/kenlm-0.3.0.tar.gz -C build
	cmake -S build/kenlm-0.3.0 -B build/kenlm -DCMAKE_BUILD_TYPE=Release -Wno-dev --log-level=ERROR > /dev/null
	cmake --build build/kenlm --parallel $$(nproc) --target lmplz query > build/kenlm.log 2>&1

# Each of these files records that its part of the set-up is done.
.venv/box: pyproject.toml requirements.lock
	@.ci/need-packages $(DEMO_PACKAGES)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/image: .venv/box
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[image]"
	@touch $@

.venv/test .venv/bench: .venv/box
	@.ci/need-packages $(TEST_PACKAGES)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[$(@F)]"
	@touch $@
