"""Scores a federation with scikit-learn's histogram boosting at every site, on tables that are split already.

    pip install .
    python benchmarks/python_boosting.py CASES

CASES is a folder of `NAME.csv.gz`. Each has the columns site and split (`test` for test rows) first, and the target
last. If `peers.csv` is there too, with a row of RMSEs per case, ours is also given as a ratio to each.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import REAL_SITES
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import confero


def score(path: Path) -> dict[str, float]:
    table = pd.read_csv(path)
    X, y, is_test = table.iloc[:, 2:-1], table.iloc[:, -1], table.iloc[:, 1] == "test"
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_exclude="number")
    encoding = make_column_transformer(levels, remainder="passthrough")
    # The boosting fails on a column that a site never fills, which the threshold drops.
    boosting = make_pipeline(encoding, VarianceThreshold(), HistGradientBoostingRegressor(random_state=0))
    federation = confero.FederatedRegressor(boosting).fit(X[~is_test], y[~is_test], sites=table.iloc[:, 0][~is_test])
    fused, truth = federation.explain(X[is_test]), y[is_test]
    rmse = np.sqrt(np.mean((fused["prediction"] - truth) ** 2))
    return {"rmse": float(rmse), "coverage": float(truth.between(fused["lower"], fused["upper"]).mean())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = parser.parse_args().cases
    warnings.simplefilter("ignore")
    scores = {path.name.removesuffix(".csv.gz"): score(path) for path in sorted(cases.glob("*.csv.gz"))}
    results = pd.DataFrame.from_dict(scores, orient="index")
    if (cases / "peers.csv").exists():
        ratios = pd.read_csv(cases / "peers.csv", index_col=0).loc[results.index].rdiv(results["rmse"], axis=0)
        for name, cases_of in {"real sites": ratios[ratios.index.isin(REAL_SITES)], "all": ratios.copy()}.items():
            ratios.loc[f"geometric mean, {name}"] = np.exp(np.log(cases_of).mean())
        results = pd.concat([results, ratios.add_prefix("/")], axis=1)
    print(results.to_string(float_format="{:.5g}".format, na_rep=""))


if __name__ == "__main__":
    main()
