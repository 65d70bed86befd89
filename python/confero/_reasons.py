"""Why a model gives a row its prediction."""

import numpy as np
import pandas as pd

from confero import _native
from confero._notices import Progress
from confero._predictor import Predictor
from confero._tables import query_table
from confero._types import TableLike

# Few enough that Ctrl-C gets in every second or so.
CHUNK_ROWS = 128


class Reasoner(Predictor):
    def reasons(self, X: TableLike, *, positive: object = None, horizon: float | None = None) -> pd.DataFrame:
        """Give each column's Shapley share of the distance from a usual row's prediction.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
        positive : a class, optional
            The one whose probability is explained. The default is the one that the dictionary names, else the rarer
            of two, else each row's likeliest.
        horizon : float, optional
            For a time to an event: the time whose risk is explained. The default is the first that is predicted.

        Returns
        -------
        DataFrame
            `reason:COLUMN` for each column, and `baseline`. Each row adds up to its prediction, probability or risk.
            It has the index of `X`, if that is a pandas frame.
        """
        panel = self._get_panel()
        table = query_table(X, panel.sites.columns, panel.order, self)
        name, horizons = None if positive is None else str(positive), [] if horizon is None else [horizon]
        parts = []
        with Progress("explaining") as progress:
            for start in range(0, max(len(table), 1), CHUNK_ROWS):
                if start:
                    progress(start / len(table))
                rows = table.part(start, start + CHUNK_ROWS)
                columns = _native.reasons(panel.sites, rows, name, horizons, self._keywords())
                parts.append(pd.DataFrame({column: np.frombuffer(shares) for column, shares in columns}))
        frame = pd.concat(parts, ignore_index=True)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame
