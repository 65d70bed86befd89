"""What a user is told meanwhile: warnings and progress."""

import multiprocessing
import sys
import threading
import time
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any, Self

# Shorter work shows no bar.
QUIET_SECONDS = 1.0


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called this package."""
    for message in messages:
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, stacklevel=level)


class Progress:
    """A bar for work that lasts, in a terminal or a notebook. Call it with the share that is done."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, share: float) -> None:
        if self._bar is not None:
            self._bar.update(share - self._bar.n)
        elif time.monotonic() - self._start > QUIET_SECONDS and _has_audience():
            from tqdm import tqdm

            # All bars share one line, where the innermost work shows until the work around it moves on.
            layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
            self._bar = tqdm(
                desc=self._label, total=1.0, initial=share, bar_format=layout, leave=False, position=0, miniters=0
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _has_audience() -> bool:
    """Workers stay silent, since their bars would run through each other."""
    if multiprocessing.parent_process() is not None or threading.current_thread() is not threading.main_thread():
        return False
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
