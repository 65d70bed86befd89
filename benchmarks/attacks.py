"""Attacks a site that trains again in each of twelve months, with one more patient each time.

python benchmarks/attacks.py target/release/confero [--patients N] [--sites N] [--share protected exact]

The observer reads every reply, and knows the population and the candidates' whole rows.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

MONTHS = 12
NEWCOMERS = 20


def patients(count: int, generator: np.random.Generator) -> pd.DataFrame:
    age = generator.normal(62, 14, count)
    height = generator.normal(170, 9, count)
    weight = 0.7 * height - 42 + generator.normal(0, 12, count)
    pulse = generator.lognormal(4.3, 0.18, count)
    smokes = generator.random(count) < 0.25
    dose = np.exp(3.5 - 0.012 * (age - 62) + 0.008 * (weight - 77) + 0.2 * smokes + generator.normal(0, 0.25, count))
    columns = {"age": age, "height": height, "weight": weight, "pulse": pulse}
    return pd.DataFrame(columns | {"smokes": np.where(smokes, "yes", "no"), "dose": dose}).round(1)


def answers(program: str, share: str, rows: pd.DataFrame, asked: pd.DataFrame) -> np.ndarray:
    """[2, asked]: how near each mean lies to the true dose, and each log-density."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "site.csv"), index=False)
        asked.drop(columns="dose").to_csv(Path(folder, "asked.csv"), index=False)
        for command in [
            f"train site.csv --target dose --share {share} --out site.model --threads 1",
            "site answer asked.csv --model site.model --state state --out reply.json",
        ]:
            subprocess.run([program, *command.split()], cwd=folder, capture_output=True, check=True)
        told = json.loads(Path(folder, "reply.json").read_text())["answers"]
    return np.array([-np.abs(told["mean"] - asked.dose.to_numpy()), told["log_density"]])


def standardised(signals: np.ndarray) -> np.ndarray:
    """Of [sites, 2, rows]: each row's signals against those that it draws at all sites, summed."""
    centred = signals - np.median(signals, axis=2, keepdims=True)
    return np.asarray(((centred - centred.mean(0)) / centred.std(0)).sum(1))


def attack(program: str, share: str, size: int, sites: int) -> dict[str, float]:
    generator = np.random.default_rng(0)
    known = patients(2 * size, generator)
    newcomers = patients(NEWCOMERS, generator)
    asked = pd.concat([known, newcomers], ignore_index=True)
    is_inside = np.argsort(generator.random((sites, len(known))), axis=0) < sites // 2
    arrivals = np.array([generator.permutation(NEWCOMERS)[: MONTHS - 1] for _ in range(sites)])

    def table(site: int, month: int) -> pd.DataFrame:
        return pd.concat([known[is_inside[site]], newcomers.iloc[arrivals[site, :month]]])

    # [sites, months, 2, asked]
    seen = np.array(
        [[answers(program, share, table(site, month), asked) for month in range(MONTHS)] for site in range(sites)]
    )
    of_known, of_newcomers = np.split(seen, [len(known)], axis=3)
    changes = np.diff(of_newcomers, axis=1).reshape(-1, 2, NEWCOMERS)
    return {
        "AUC, one month": roc_auc_score(is_inside.ravel(), standardised(of_known[:, 0]).ravel()),
        "AUC, twelve averaged": roc_auc_score(is_inside.ravel(), standardised(of_known.mean(1)).ravel()),
        f"newcomer named among {NEWCOMERS}": np.mean(standardised(changes).argmax(1) == arrivals.ravel()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("--patients", type=int, default=60)
    parser.add_argument("--sites", type=int, default=16)
    parser.add_argument("--share", nargs="+", default=["protected", "exact"])
    options = parser.parse_args()
    program = str(options.confero.resolve())
    figures = {share: attack(program, share, options.patients, options.sites) for share in options.share}
    print(pd.DataFrame(figures).round(3))


if __name__ == "__main__":
    main()
