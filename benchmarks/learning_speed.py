"""Times `confero learn` beside `confero train`, and a learned model's answers beside a plain one's, on one thread.

It needs GNU time.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

TEACHERS = 20
TEACHER_ROWS = 300
COLUMNS = 12
QUERIES = 100_000


def law(frame: pd.DataFrame) -> pd.Series:
    return pd.Series(np.sin(2 * frame.x0) + frame.x1 * frame.x2 + 0.5 * frame.x3 + (frame.kind == "a"))


def table(rows: int, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(rows, COLUMNS)).round(3)).add_prefix("x")
    frame["kind"] = generator.choice(["a", "b", "c", "d"], rows)
    return frame.assign(y=law(frame) + generator.normal(0, 0.5, rows))


def cost(*command: object) -> tuple[float, float]:
    """The processor seconds and the peak megabytes of one run. A child of Python would count Python's memory too."""
    words = ["time", "-qf", "%U %S %M", *map(str, command), "--threads", "1"]
    done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed: {done.stderr}")
    user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kibibytes * 1024 / 1e6


def train(confero: Path, folder: Path, name: str, frame: pd.DataFrame) -> float:
    frame.to_csv(folder / f"{name}.csv", index=False)
    return cost(confero, "train", folder / f"{name}.csv", "--target", "y", "--out", folder / f"{name}.model")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[50, 500, 5000], help="the member's sizes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for teacher in range(TEACHERS):
            train(options.confero, folder, f"teacher-{teacher}", table(TEACHER_ROWS, teacher))
        teachers = sorted(folder.glob("teacher-*.model"))
        table(QUERIES, 99).to_csv(folder / "queries.csv", index=False)
        learn = [options.confero, "learn", folder / "member.csv", "--target", "y", "--out", folder / "learned.model"]
        predict = [options.confero, "predict", folder / "queries.csv", "--model"]
        for rows in options.rows:
            trained = train(options.confero, folder, "member", table(rows, 100))
            learned, megabytes = cost(*learn, "--model", *teachers)
            plain, taught = (
                min(cost(*predict, folder / f"{model}.model")[0] for _ in range(2)) for model in ["member", "learned"]
            )
            print(
                f"{rows:6} rows: train {trained:.1f} s; learn {learned:.1f} s and {megabytes:.0f} MB;",
                f"an answer takes {taught / plain:.2f} times a plain model's",
                flush=True,
            )


if __name__ == "__main__":
    main()
