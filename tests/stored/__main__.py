import argparse
import shutil
import tempfile
from pathlib import Path

from tests.stored.catalogue import FORMATS
from tests.stored.freezing import freeze

parser = argparse.ArgumentParser("python -m tests.stored", description="Write the samples that are missing.")
parser.add_argument("--again", action="store_true", help="also rewrite those of today's versions, if unreleased")
again = parser.parse_args().again
for each in FORMATS:
    if again or not each.sample.exists():
        with tempfile.TemporaryDirectory() as folder:
            each.make(Path(folder))
            shutil.rmtree(each.sample, ignore_errors=True)
            freeze(Path(folder), each.sample)
        print(each.sample)
