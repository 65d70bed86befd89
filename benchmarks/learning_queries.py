"""Measures how much the queries of `confero learn` tell of a member's rows, as an AUC for each size of member.

Each file has the columns `site` and `split`, then the features, and last the target.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import confero
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score

MEMBER_SIZES = [30, 60, 150]


def membership_auc(program: str, member: pd.DataFrame, others: pd.DataFrame, folder: Path) -> float:
    """How well the distance to the nearest query tells the member's rows from others of its site."""
    member.to_csv(folder / "member.csv", index=False)
    confero(program, "learn", folder / "member.csv", "--target", member.columns[-1], "--dry-run", folder / "sent.csv")
    rows = pd.concat([member, others]).iloc[:, :-1]
    numbers = rows.select_dtypes("number")
    both = pd.concat([rows, pd.read_csv(folder / "sent.csv")], ignore_index=True)
    scaled = ((both[numbers.columns] - numbers.mean()) / numbers.std().replace(0, np.inf)).fillna(0)
    levels = [pd.get_dummies(both[name].astype(str), dtype=float) for name in rows.columns.difference(numbers.columns)]
    points = pd.concat([scaled, *levels], axis=1).to_numpy()
    _, distances = pairwise_distances_argmin_min(points[: len(rows)], points[len(rows) :])
    return float(roc_auc_score(np.arange(len(rows)) < len(member), -distances))


def disclosure(program: str, case: pd.DataFrame, folder: Path) -> dict[str, float]:
    """Over both halves of up to ten sites. A size for which no site has enough rows is left out."""
    sites = [rows.iloc[:, 2:].sample(frac=1, random_state=0) for _, rows in case.groupby("site")]
    figures = {}
    for size in MEMBER_SIZES:
        halves = [(rows[:size], rows[size : 2 * size]) for rows in sites if len(rows) >= 2 * size]
        if aucs := [membership_auc(program, *pair, folder) for a, b in halves[:10] for pair in [(a, b), (b, a)]]:
            figures[f"{size} rows"] = float(np.mean(aucs))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lines = {file.name: disclosure(options.confero, pd.read_csv(file), Path(folder)) for file in options.files}
    results = pd.DataFrame(lines).T
    results.loc["mean"] = results.mean()
    print(results.round(3).to_string())


if __name__ == "__main__":
    main()
