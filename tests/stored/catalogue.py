from tests.stored import box, learnt, server, unit  # noqa: F401 - they define the formats
from tests.stored.format import Format

FORMATS = [kind() for kind in Format.__subclasses__()]
