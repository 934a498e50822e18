PYTHON ?= python3
BIN := .venv/bin
DATA := ../shared/data

DEMO_PACKAGES := python3-venv libportaudio2 asterisk-core-sounds-fr-g722 asterisk-core-sounds-en-g722
TEST_PACKAGES := $(DEMO_PACKAGES) asterisk-core-sounds-fr asterisk-core-sounds-en pocketsphinx-testdata \
	ffmpeg libzvbi0 espeak-ng time faketime snmptrapd libasound2-plugins pulseaudio pulseaudio-utils \
	gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-bad
TRAINING_PACKAGES := espeak-ng flite flight-of-the-amazon-queen tuxpaint-stamps-default \
	fillets-ng-data fillets-ng-data-cs fillets-ng-data-nl asterisk-moh-opsound-wav wesnoth-1.16-music
# Emulated, a sentence takes minutes.
ARM_TESTS ?= $(addprefix tests/decoder_core/test_,words.py ripeness.py model_folder.py \
	recogniser.py::test_a_pause_flushes_the_last_word) -k "not a_build_needs"

.PHONY: demo test test-arm lint bench install adapter lock

demo: .venv/box
	$(BIN)/captionbox demo

test: .venv/test
	$(BIN)/pytest

test-arm: .venv/test
	@.ci/need-packages mmdebstrap qemu-user-static
	.ci/test-arm $(ARM_TESTS)

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/bench
	$(BIN)/python -m tests.bench $(BENCH)

install: .venv/bench

adapter: .venv/test
	@.ci/need-packages $(TRAINING_PACKAGES)
	$(BIN)/python -m provisioning.training.debian_voices $(DATA)/text build/voices
	OPENBLAS_NUM_THREADS=1 $(BIN)/captionbox-fleet train --out build/adapter.npz \
		--french $(DATA)/speech/fr/manifest.jsonl --french $(DATA)/speech/fr_untranscribed --french build/voices/fr \
		--english $(DATA)/speech/en/manifest.jsonl --english $(DATA)/speech/many_voices/manifest.jsonl \
		--english build/voices/en --english build/voices/queen.flac \
		--other $(DATA)/speech/many_voices/manifest.jsonl --other $(DATA)/speech/many_voices/manifest.jsonl \
		--other build/voices/other \
		--sounds $(DATA)/sounds/manifest.jsonl --sounds /usr/share/asterisk/moh \
		--sounds /usr/share/games/fillets-ng/music --sounds /usr/share/games/wesnoth/1.16/data/core/music
	cp build/adapter.npz decoder_core/adapter/adapter.npz

lock: .venv/box
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11.2 --all-extras --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

# Each of these files records that its part of the set-up is done.
.venv/box: pyproject.toml requirements.lock
	@.ci/need-packages $(DEMO_PACKAGES)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/test .venv/bench: .venv/box
	@.ci/need-packages $(TEST_PACKAGES)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[$(@F)]"
	@touch $@
