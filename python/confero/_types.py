"""Names for the types that pass through the package."""

import os
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]

# What users give: arrays, lists, and pandas or polars objects, which have no type in common.
TableLike: TypeAlias = Any
ColumnLike: TypeAlias = Any

# What a table is turned into at once: a matrix of numbers, or a frame.
Rows: TypeAlias = NDArray[Any] | pd.DataFrame
