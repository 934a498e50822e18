import re
from pathlib import Path

from pydantic import BaseModel, SecretStr
from pydantic_core import to_jsonable_python

from tests.stored.pretence import fixed_secrets, fixed_surroundings

SAMPLES = Path(__file__).with_name("samples")


class Format:
    """`write` fills a folder through the product's writers. From it, and from each sample, `read` gives `holds`."""

    defined_by = None  # the model or the module that states its version
    marked = None  # a pattern for the file that carries that version
    is_dispensable = False  # a later version is then passed over and not refused, since the box must carry on
    first_version = 1  # that was released
    holds: object

    def write(self, folder):
        raise NotImplementedError

    def read(self, folder):
        raise NotImplementedError

    @property
    def name(self):
        return re.sub(r"\B(?=[A-Z])", "-", type(self).__name__).lower()

    @property
    def version(self):
        """A format with no version can only grow, and has one sample."""
        if (owner := self.defined_by) is None:
            return 1
        if isinstance(owner, type):
            return owner.model_fields["version"].default
        stated = vars(owner)
        return stated.get("FORMAT_VERSION") or stated.get("VERSION") or len(owner.MIGRATIONS)

    @property
    def sample(self):
        return SAMPLES / self.name / str(self.version)

    def make(self, folder):
        with fixed_surroundings(folder), fixed_secrets():
            self.write(folder)

    def content(self, folder):
        with fixed_surroundings(folder):
            found = self.read(folder)
        if isinstance(found, BaseModel):  # were `holds` a model too, a renamed field would be lost from both
            return _picked(to_jsonable_python(_revealed(found.model_dump()), fallback=str), self.holds)
        return found


def _revealed(value):
    if isinstance(value, dict):
        return {key: _revealed(each) for key, each in value.items()}
    if isinstance(value, list | set):
        return [*map(_revealed, sorted(value) if isinstance(value, set) else value)]
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _picked(found, like):
    """Without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(like, dict):
        return {key: _picked(found[key], like[key]) for key in like if key in found}
    if isinstance(found, list) and isinstance(like, list) and len(found) == len(like):
        return [*map(_picked, found, like)]
    return found
