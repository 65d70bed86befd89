"""Simulated tables, and the command line to compare with."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd

import confero

COMMAND = [sys.executable, "-m", "confero"]
# Settings under which a site trains in a blink, as keywords and as flags.
QUICK = {"width": 16, "epochs": 40, "learning_rate": 0.01}
QUICK_FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
PLAN = """
seeds = {seeds}
[training]
recipe = "thesis"
width = 16
epochs = {epochs}
patience = 0
learning-rate = 0.01
[[dataset]]
name = "toy"
file = "toy.csv"
target = "y"
site-column = "site"
"""


def quick_site(**parameters):
    return confero.SiteRegressor(**QUICK | parameters)


def site_frame(rows, centre=0.0, seed=0):
    """Columns a, b, colour and y, where a lies within 1 of `centre`."""
    generator = np.random.default_rng([seed, int(abs(centre))])
    a, b = centre + generator.uniform(-1, 1, rows), generator.uniform(-1, 1, rows)
    colour = generator.choice(["red", "green", "blue"], rows)
    y = 2 * a + b**2 + (colour == "green") + generator.normal(0, 0.1, rows)
    return pd.DataFrame({"a": a, "b": b, "colour": colour, "y": y})


def sites_frame(rows, seed=0):
    """Two sites of `rows` rows each, named in the column `site`."""
    parts = [site_frame(rows, centre, seed).assign(site=name) for name, centre in [("north", 0), ("south", 4)]]
    return pd.concat(parts, ignore_index=True)


def cohort(rows, end, seed=0):
    """X, and y as scikit-survival has it. The hazard is exp(1.5 a) in 150 days, and follow-up ends on the day `end`."""
    generator = np.random.default_rng(seed)
    X = pd.DataFrame(generator.uniform(-1, 1, (rows, 2)).round(3), columns=["a", "b"])
    days = np.ceil(generator.exponential(150 * np.exp(-1.5 * X["a"])))
    return X, np.rec.fromarrays([days < end, np.minimum(days, end)], names="died,days")


def split(frame):
    return frame.drop(columns="y"), frame["y"]


def coverage(estimator, X, y):
    lower, upper = estimator.predict_interval(X).T
    return np.mean((lower <= y) & (y <= upper))


def run(*arguments, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_predict(*arguments):
    return pd.read_csv(io.StringIO(run("predict", *arguments)))


def run_python(code):
    """In a process of its own, for what could hang or harm this one."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done
