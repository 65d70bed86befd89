"""Scores a folder of Parquet files, here or on workers."""

import pathlib
import pickle
import tempfile
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import pandas as pd

from confero import _native
from confero._curves import as_horizons
from confero._estimator import Estimator
from confero._notices import warn
from confero._panel import FittedSite, LocalPanel
from confero._tables import as_names
from confero._types import Path
from confero._workers import run_tasks, threads_per_task


def predict_files(
    model: Estimator,
    queries: Path,
    *,
    out: Path,
    keep: Sequence[str] = (),
    level: float = 0.9,
    horizons: Sequence[float] | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Predict every row of a folder of Parquet files.

    Each file is one task for joblib, so `joblib.parallel_config(backend="dask")` spreads them over a cluster. Only
    this process reads and writes the folders. Workers get the model and a file's bytes, and need no folder in common.

    Parameters
    ----------
    model : fitted site or federation
    queries : path
        A folder. Each `.parquet` file in it or below it is read, unless its name starts with `.` or `_`. A
        subfolder such as `site=north` gives its rows that column.
    out : path
        The folder in which each file's predictions appear, under its name and once complete. They have the columns
        that `confero predict` writes.
    keep : list of str, optional
        Columns, such as an id, to copy as text in front of the predictions.
    level : float, default=0.9
        The share of true values that the intervals, or the sets of classes, should hold.
    horizons : list of float, optional
        For a time to an event: the times by which to give its risk. By default a few round ones.
    n_jobs : int, optional
        How many files are scored at once, each on one thread unless the model sets `threads`. By default
        `joblib.parallel_config` decides; without it, one file at a time is scored on all threads.

    Returns
    -------
    DataFrame
        The `rows` of each file, indexed by its path within the folder.
    """
    source, target = pathlib.Path(queries), pathlib.Path(out)
    files = _parquet_files(source, target)
    keywords = model._keywords() | {"level": level, "threads": threads_per_task(n_jobs, model.threads)}
    keywords |= {"horizons": as_horizons(horizons)}
    _native.Sites.check(keywords)
    panel, keep = model._get_panel(), as_names(keep)
    if (name := panel.sites.clashing_name(keep)) is not None:
        raise ValueError(f"keep would give the predictions two columns named {name!r}")
    scorer = Scorer(panel, keywords, keep)
    target.mkdir(parents=True, exist_ok=True)
    tasks = (partial(scorer.score, file, (source / file).read_bytes()) for file in files)
    rows = {}
    for file, content, count, warnings in run_tasks(tasks, len(files), n_jobs, "predicting files"):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        _native.write_bytes(target / file, content)
        rows[file] = count
        warn(warnings)
    return pd.DataFrame({"rows": [rows[file] for file in files]}, index=pd.Index(files, name="file"))


class Scorer:
    def __init__(self, panel: LocalPanel, keywords: dict[str, Any], keep: list[str]) -> None:
        # Dask packs and unpacks each task several times. As bytes, the models cost it no more than a copy.
        self.fitted = [(name, pickle.dumps(core), predictor) for name, core, predictor in panel.fitted]
        self.mapping, self.keywords, self.keep = panel.mapping, keywords, keep

    @cached_property
    def sites(self) -> _native.Sites:
        fitted = [FittedSite(name, pickle.loads(core), predictor) for name, core, predictor in self.fitted]
        return _native.Sites(fitted, self.mapping)

    def score(self, file: str, content: bytes) -> tuple[str, bytes, int, list[str]]:
        """The file's name, its predictions as Parquet, its row count and its warnings."""
        batch = _native.Batch(self.sites, self.keywords)
        with tempfile.TemporaryDirectory() as folder:
            queries, out = pathlib.Path(folder, "queries"), pathlib.Path(folder, "predictions.parquet")
            # Under its own folders, whose names may hold columns, as in `site=north`.
            copy = (queries / file).with_name("part")
            copy.parent.mkdir(parents=True)
            copy.write_bytes(content)
            place = f"{copy.relative_to(queries)}: "
            try:
                warnings = batch.predict_file(queries, out, self.keep) + batch.warnings()
            except ValueError as error:
                raise ValueError(f"{file}: {str(error).removeprefix(f'{queries}: ').removeprefix(place)}") from error
            warnings = [f"{file}: {text.removeprefix(f'{queries}: ')}" for text in warnings]
            return file, out.read_bytes(), batch.rows, warnings


def _parquet_files(source: pathlib.Path, target: pathlib.Path) -> list[str]:
    if not source.is_dir():
        raise NotADirectoryError(f"{source} is not a folder")
    if target.resolve().is_relative_to(source.resolve()) or source.resolve().is_relative_to(target.resolve()):
        raise ValueError("neither folder may lie within the other: predictions would replace or join the queries")
    _native.check_unversioned(source)
    paths = (path.relative_to(source) for path in source.rglob("*.parquet") if path.is_file())
    files = sorted(path.as_posix() for path in paths if not any(map(_is_hidden, path.parts)))
    if not files:
        raise FileNotFoundError(f"{source} holds no .parquet file")
    return files


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
