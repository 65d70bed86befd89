"""How well fused probabilities and sets hold on simulated sites that differ in their classes.

python benchmarks/fusing_classes.py    # CONFERO names the program; by default target/release/confero
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from accuracy import confero
from federation_rig import program
from numpy.typing import NDArray

COLUMNS = 8
QUERIES = 4000


class Case(NamedTuple):
    classes: int
    sites: int
    rows: int
    # How far apart the sites' rows lie, in standard deviations of a column.
    shift: float = 0
    # How many classes are taken out of each site's training rows, and not out of its queries.
    lacking: int = 0
    # What is added to the log-odds of the last class at each site, in turn.
    offsets: tuple[float, ...] = (0,)


CASES = {
    "2 classes, 5 sites of 300 rows that lie apart": Case(2, 5, 300, shift=1),
    "2 classes, 10 alike sites of 60 rows": Case(2, 10, 60),
    "2 classes, 4 sites of 600 rows, two with a tenth of the prevalence": Case(2, 4, 600, offsets=(-1.5, -4.4)),
    "2 classes, 4 sites of 1,000 rows, a prevalence of 1%": Case(2, 4, 1000, offsets=(-5.6,)),
    "10 classes, 5 sites of 300 rows": Case(10, 5, 300),
    "the same, each site lacking 4 classes": Case(10, 5, 300, lacking=4),
    "30 classes, 4 sites of 500 rows": Case(30, 4, 500),
}


def simulate(case: Case) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each site's training rows and queries. All share one distribution, a softmax of lines and squares."""
    generator = np.random.default_rng(7)
    lines, squares = generator.normal(size=(2, COLUMNS, case.classes)) / np.sqrt(COLUMNS)
    strength = 1 + np.log(case.classes) / 2
    sites = []
    for site in range(case.sites):
        queries = QUERIES // case.sites
        X = generator.normal(size=(queries + 3 * case.rows, COLUMNS)) + case.shift * generator.normal(size=COLUMNS)
        log_odds = strength * X @ lines + 0.4 * np.minimum(X**2 - 1, 3) @ squares
        log_odds[:, -1] += case.offsets[site % len(case.offsets)]
        y = (log_odds + generator.gumbel(size=log_odds.shape)).argmax(axis=1)
        rows = pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y)
        lacking = (site * case.lacking + np.arange(case.lacking)) % case.classes
        sites.append((rows[queries:][~np.isin(y[queries:], lacking)][: case.rows], rows[:queries]))
    return sites


def run(*arguments: str | Path) -> None:
    confero(str(program("release")), *arguments)


def measure(case: Case, folder: Path) -> list[str]:
    sites = simulate(case)
    for site, (rows, _) in enumerate(sites):
        rows.to_csv(folder / f"{site}.csv", index=False)
        run("train", folder / f"{site}.csv", "--target=y", "--task=classification", "--out", folder / f"{site}.model")
    queries = pd.concat([queries for _, queries in sites])
    queries.to_csv(folder / "queries.csv", index=False)
    models = [f"--model={folder / f'{site}.model'}" for site in range(case.sites)]
    run("predict", folder / "queries.csv", *models, "--out", folder / "fused.csv")

    fused, truths = pd.read_csv(folder / "fused.csv", dtype={"set": str}), queries["y"].to_numpy()
    probabilities = fused.reindex(columns=[f"probability:{name}" for name in range(case.classes)], fill_value=0)
    of_truth = probabilities.to_numpy()[np.arange(len(truths)), truths]
    sets = fused["set"].str.split("|")
    is_held: NDArray[np.bool_] = np.array([str(truth) in own for truth, own in zip(truths, sets, strict=True)])
    rarest = queries["y"].value_counts().idxmin()
    return [
        f"{-np.log(of_truth.clip(1e-15)).mean():.3f}",
        f"{probabilities.max(axis=1).mean():.3f}",
        f"{(fused['prediction'] == truths).mean():.3f}",
        f"{is_held.mean():.3f}",
        f"{is_held[truths == rarest].mean():.2f}",
        f"{sets.map(len).mean():.2f}",
    ]


def main() -> None:
    print("| case | log loss | claimed | accuracy | coverage | of the rarest class | size |\n" + "|---" * 7 + "|")
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join([name, *measure(case, Path(folder))]), "|", flush=True)


if __name__ == "__main__":
    main()
