"""A time to an event as scikit-survival gives it: whether the event was seen, and the time."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from confero import _native
from confero._rows import as_rows
from confero._types import Rows, TableLike

# The names that scikit-survival gives, unless it is told others.
UNNAMED = ("event", "time")


class FollowUp(NamedTuple):
    event: "pd.Series[Any]"
    time: "pd.Series[Any]"


def as_follow_up(y: TableLike, rows: Rows, translation: _native.Translation | None = None) -> FollowUp:
    """Under a dictionary, both have the names and the cells of the site's export."""
    is_table = hasattr(y, "columns") or isinstance(y, dict) or (isinstance(y, np.ndarray) and y.dtype.names)
    frame = as_rows(y) if is_table else None
    if not isinstance(frame, pd.DataFrame) or frame.shape[1] != 2:
        raise ValueError(
            "y must be a structured array or a data frame with two fields: whether the event was seen, and then the "
            "time of the event or of the end of follow-up"
        )
    if len(frame) != len(rows):
        raise ValueError(f"X has {len(rows)} rows, but y has {len(frame)}")
    event, time = frame.iloc[:, 0], frame.iloc[:, 1]
    if time.dtype.kind == "b":
        raise ValueError("the second field of y holds booleans: give the event first, and then the time")
    names = tuple(name if isinstance(name, str) else usual for name, usual in zip(frame.columns, UNNAMED, strict=True))
    if translation is not None:
        if names == UNNAMED:
            names = (translation.event_column or names[0], translation.target_column or names[1])
        if event.dtype.kind == "b" and not translation.reads_true_as_seen(names[0]):
            raise ValueError(
                f"the dictionary and the mapping do not read True in {names[0]!r} as an event that was seen: give y as "
                "a data frame with the export's own codes, as numbers or text"
            )
    return FollowUp(event.rename(names[0]), time.rename(names[1]))
