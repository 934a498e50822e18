"""faster-whisper small in int8, given the whole file and its language."""

REPOSITORY = "openai/whisper-small"
# Greedy, with no retries and no carried prompt: quicker than its defaults, and as accurate on the tune split.
# Its voice detector changed nothing there, and going without time stamps lost half the words.
SETTINGS = {"beam_size": 1, "temperature": 0, "condition_on_previous_text": False}


def export(folder):
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(REPOSITORY, copy_files=["tokenizer.json", "preprocessor_config.json"])
    converter.convert(str(folder), quantization="int8", force=True)


def load(folder):
    from faster_whisper import WhisperModel

    model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1)

    def transcribe(stream):
        segments, _ = model.transcribe(stream.samples, language=stream.language, **SETTINGS)
        return [(f" {segment.text}", None) for segment in segments]

    return transcribe
