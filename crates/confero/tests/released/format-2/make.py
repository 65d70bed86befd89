"""How this folder and protocol-2 were made, from simulated rows: `python make.py PROGRAM`, with release 0.2 as both
the program and the Python package.

Never run it here again; copy it for a new format. The keys and credentials among the files guard nothing but a test's
hub on loopback.
"""

import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

import confero

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[4] / "benchmarks"))
from federation_rig import Rig, wait_until  # noqa: E402

PROGRAM = Path(sys.argv[1]).resolve()
PORT = 29471
READING = "--missing -999 --categorical code --date-order day-first"
NUMBERS = f"--target y --ignore kind {READING} --width 8"
CLASSES = f"--target kind --ignore y --ignore person {READING} --width 8"
QUERIES = """size,gappy,day,colour,code
2.5,3,2024-03-01,red,250.1
<1,-999,2024-07-15,None,250.10
4,,2025-02-01,mauve,250.1
1000,7,,,
"""
PLAN = """version = 2
rules = ["familiarity", "majority", "mean"]
training = { recipe = "thesis", epochs = 20, width = 8 }
dataset = [{ name = "rows", file = "rows.csv", target = "kind", task = "classification", site-column = "code" }]
"""


def run(line: str, rows: pd.DataFrame | None = None) -> str:
    piped = None if rows is None else rows.to_csv(index=False)
    done = subprocess.run([PROGRAM, *line.split()], cwd=HERE, input=piped, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{line}: {done.stderr}")
    return done.stdout


def visits(seed: int, rows: int = 120) -> pd.DataFrame:
    """Every kind of cell that a model remembers how to read, and noise that grows with `size`."""
    draw, row = np.random.default_rng(seed), np.arange(rows)
    size = draw.uniform(0.5, 6, rows)
    y = 5 + 2 * size + row % 3 + draw.exponential(size**2 / 10)
    columns = {
        "person": row // 2,
        "size": np.where(size < 1, "<1", size.round(2).astype(str)),
        "gappy": np.select([row % 7 == 0, row % 13 == 0], ["", "-999"], (row % 11).astype(str)),
        "day": pd.date_range("2024-01-01", periods=rows, freq="2D").strftime("%d/%m/%Y"),
        "colour": np.array(["red", "green", "None"])[row % 3],
        "code": draw.choice(["250.1", "250.10"], rows),
        "kind": pd.qcut(y, 3, labels=["low", "middle", "high"]).astype(str),
    }
    return pd.DataFrame(columns | {"y": y.round(2)})


def steps(rows: int = 1000) -> pd.DataFrame:
    """A law of sharp steps, which trees follow better than narrow networks do."""
    size, gappy = np.random.default_rng(0).uniform(0, 8, (2, rows)).round(2)
    y = (size // 1 * 5 % 3 + gappy // 2 % 2).astype(int)
    return pd.DataFrame({"size": size, "gappy": np.where(gappy < 1, np.nan, gappy), "y": y})


def make_models() -> None:
    two_kinds = visits(4).replace({"kind": {"middle": "low"}})
    tenfold = visits(2).assign(y=lambda rows: (10 * rows["y"]).round(1))
    tables = {
        "north": (visits(0), f"{NUMBERS} --group person --target-min 0 --target-max 60"),
        "south": (visits(1), f"{NUMBERS} --ignore person --time day --noise variational"),
        "west": (tenfold, f"{NUMBERS} --ignore person --recipe thesis --noise dropconnect --learning-rate 0.01"),
        "three-classes": (visits(3), CLASSES),
        "two-classes": (two_kinds, CLASSES),
        "trees": (steps(), "--target y --width 8 --depth 1"),
        "trees-of-classes": (steps().eval("y = y > 1"), "--target y --width 8 --depth 1 --task classification"),
    }
    for name, (rows, flags) in tables.items():
        run(f"train - {flags} --name {name} --out {name}.model", rows)
    lessons = {
        "learned": f"{NUMBERS} --ignore person --model north.model south.model",
        "learned-classes": f"{CLASSES} --model three-classes.model two-classes.model",
    }
    for name, flags in lessons.items():
        run(f"learn - {flags} --budget 500 --name {name} --out {name}.model", visits(5, rows=40))
    run("accept west.model")

    (HERE / "queries.csv").write_text(QUERIES)
    federations = [[name] for name in [*tables, *lessons]]
    federations += [["north", "south", "west"], ["two-classes", "three-classes"]]
    lines = [" ".join(f"--model {name}.model" for name in names) for names in federations]
    lines = [f"predict queries.csv --explain --level 0.8 {models}" for models in lines]
    (HERE / "predictions.json").write_text(json.dumps({line: run(line) for line in lines}, indent=1) + "\n")


def make_study() -> None:
    visits(6).assign(code=["a", "b"] * 60).to_csv(HERE / "rows.csv", columns=["size", "code", "kind"], index=False)
    (HERE / "plan.toml").write_text(PLAN)
    run("study plan.toml --data . --out study")
    for name in ["report.html", "tables.md", "tables.tex"]:
        (HERE / "study" / name).unlink()


def make_states(folder: Path) -> None:
    """A hub with a cap, an optional column, an accepted site, a held model and an expired token, and its sites."""
    sites = ["north", "south", "west"]
    for site in sites:
        shutil.copy(HERE / f"{site}.model", folder)
    pd.read_csv(HERE / "queries.csv", dtype=str, keep_default_na=False).drop(columns="gappy").to_csv(
        HERE / "no-gappy.csv", index=False
    )
    with Rig(PROGRAM, folder, f"https://localhost:{PORT}") as rig:
        rig.port = PORT
        (HERE / "token").write_text(rig.token)
        (HERE / "expired-token").write_text(rig.operate("token", "visitor", "--valid-for", "1s"))
        rig.start_hub()
        rig.serve(sites)
        for line in ["accept west", "cap south 0.25", "schema --optional gappy"]:
            rig.operate(*line.split())
        (folder / "north/policy.toml").write_text("version = 1\nsignificant_digits = 6\nbudget.total = 10\n")
        # The hub looks for changes once a second.
        time.sleep(1.5)
        rig.predict_with_hub(str(HERE / "no-gappy.csv"), "--explain", "--out", str(HERE / "through-hub.csv"))
        shutil.copy(HERE / "west.model", folder / "next.model")
        (folder / "next.model").replace(folder / "south.model")
        wait_until("the model is held", lambda: "held" in rig.operate("status"))
        for name in [*sites, "hub"]:
            rig.processes[name].terminate()
            rig.processes[name].wait()
        (HERE / "audit.json").write_text(rig.run("site", "audit", "--state", "north", "--json") + "\n")
    for name in [*sites, "hub"]:
        for database in (folder / name).glob("*.sqlite"):
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copytree(folder / name, HERE / name, ignore=shutil.ignore_patterns("serve.lock"))


def make_pickles() -> None:
    """Of arrays, so that they hold nothing of pandas. Each estimator comes with what it says of the queries."""
    X = np.random.default_rng(0).uniform(size=(80, 2))
    y, queries = X[:, 0] + X[:, 1] ** 2, np.array([[0.5, 0.5], [0.01, 0.01], [0.9, 3.0]])
    estimators = [
        confero.WrappedRegressor(LinearRegression(), target_min=0).fit(X, y),
        confero.WrappedClassifier(LinearDiscriminantAnalysis()).fit(X, np.where(y > 0.8, "high", "low")),
        confero.FederatedRegressor(confero.SiteRegressor(width=8, recipe="thesis")).fit(X, y, sites=X[:, 0] > 0.5),
    ]
    answered = [(estimator, estimator.explain(queries).to_csv(index=False)) for estimator in estimators]
    (HERE / "estimators.pickle").write_bytes(pickle.dumps((queries, answered), protocol=5))


def main() -> None:
    warnings.simplefilter("ignore")
    for path in set(HERE.iterdir()) - {HERE / "make.py"}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    make_models()
    make_study()
    with tempfile.TemporaryDirectory() as folder:
        make_states(Path(folder))
    subprocess.run([sys.executable, HERE.parent / "protocol-2/record.py", PROGRAM], check=True)
    make_pickles()


if __name__ == "__main__":
    main()
