import subprocess
import sys
from pathlib import Path

from tests.scoring import plain_words
from tests.speech import prompts


def test_the_built_package_captions_outside_the_checkout(model_folder, tmp_path):
    install = ["install", "--quiet", "--no-deps", "--target", tmp_path, Path(__file__).parents[1]]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # -S leaves out the editable install; the libraries are named after the fresh copy.
    libraries = next(path for path in sys.path if path.endswith("site-packages"))
    command = [sys.executable, "-S", tmp_path / "bin/captionbox", "caption", prompts("en")["conf-onlyperson"].path]
    text = subprocess.check_output(
        [*command, "--lang=en", "--model", model_folder],
        env={"PYTHONPATH": f"{tmp_path}:{libraries}"},
        cwd="/",
        text=True,
    )
    assert " ".join(plain_words(text, "en")) == "you are currently the only person in this conference"
