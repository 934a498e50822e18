"""`captionbox-fleet`, but each passage is taught another's words, so that only the gate stands in the way."""

import sys

from provisioning.__main__ import main
from provisioning.voices import training

scenes_of = training.scenes_of


def shuffled(passages):
    for passage, other in zip(passages, [*passages[1:], passages[0]], strict=True):
        stretch = len(passage.samples) / len(other.samples)
        yield passage._replace(targets=[each._replace(frame=int(each.frame * stretch)) for each in other.targets])


training.scenes_of = lambda passages: scenes_of(list(shuffled(passages)))
sys.exit(main())
