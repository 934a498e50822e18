from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def stage_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Tell it what is being done, how much of that, and of how much."""
    with tqdm(bar_format="{desc} {percentage:3.0f}%|{bar}| {remaining} left", leave=False, mininterval=2) as bar:
        stage = None

        def progress(doing: str, done: int, total: int) -> None:
            nonlocal stage
            if stage != (stage := (doing, total)):
                bar.set_description_str(doing, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield progress
