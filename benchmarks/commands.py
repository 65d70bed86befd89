"""Times confero's commands on simulated tables, in processor seconds on one thread. It needs GNU time.

python benchmarks/commands.py target/release/confero PART...

The parts are learn, classes, events, validate, privacy and evaluate.
"""

import argparse
import contextlib
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd


def signal(frame: pd.DataFrame) -> pd.Series:
    return pd.Series(np.sin(2 * frame.x0) + frame.x1 * frame.x2 + 0.5 * frame.x3 + (frame.kind == "a"))


def table(rows: int, seed: int, numbers: int = 12) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(rows, numbers)).round(3)).add_prefix("x")
    frame["kind"] = generator.choice(["a", "b", "c", "d"], rows)
    return frame.assign(y=signal(frame) + generator.normal(0, 0.5, rows))


def cut(values: pd.Series) -> np.ndarray:
    return np.where(values > values.median(), "high", "low")


def usage(*command: object) -> tuple[float, float]:
    """Processor seconds on one thread, and the peak memory in MB."""
    words = ["time", "-qf", "%U %S %M", *map(str, command), "--threads", "1"]
    done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed: {done.stderr}")
    user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kibibytes * 1024 / 1e6


def seconds(*command: object) -> float:
    return usage(*command)[0]


def train(program: str, name: str, frame: pd.DataFrame, *flags: str) -> float:
    frame.to_csv(f"{name}.csv", index=False)
    return seconds(program, "train", f"{name}.csv", "--target=y", f"--out={name}.model", *flags)


def answer(program: str, name: str) -> float:
    return min(seconds(program, "predict", "queries.csv", f"--model={name}.model") for _ in range(2))


def learn(program: str) -> None:
    """From 20 teachers of 300 rows."""
    for teacher in range(20):
        train(program, f"teacher-{teacher}", table(300, teacher))
    teachers = sorted(Path().glob("teacher-*.model"))
    for rows in [50, 500, 5000]:
        trained = train(program, "member", table(rows, 100))
        learned = seconds(program, "learn", "member.csv", "--target=y", "--out=learned.model", "--model", *teachers)
        ratio = answer(program, "learned") / answer(program, "member")
        print(f"{rows} rows: train {trained:.1f} s, learn {learned:.1f} s; an answer takes {ratio:.2f} times as long")


def classes(program: str) -> None:
    """A regression's target, cut in two with and without its noise. Networks train longest on clean classes."""
    for rows in [100, 1000, 10_000]:
        frame = table(rows, 0)
        of_numbers = np.array([train(program, "site", frame), answer(program, "site")])
        for kind, y in {"noisy": cut(frame.y), "clean": cut(signal(frame))}.items():
            ratios = [train(program, "site", frame.assign(y=y)), answer(program, "site")] / of_numbers
            print(f"{rows} rows, {kind} classes over numbers: training {ratios[0]:.2f}, an answer {ratios[1]:.2f}")


def events(program: str) -> None:
    """Times to an event, half of them censored, beside two classes on the same rows. An answer has three horizons."""
    for rows in [100, 1000, 10_000]:
        frame = table(rows, 0)
        of_classes = np.array([train(program, "site", frame.assign(y=cut(frame.y))), answer(program, "site")])
        event, end = np.random.default_rng(0).exponential([np.exp(-signal(frame)), np.ones(rows)])
        censored = frame.assign(y=np.minimum(event, end).round(4), event=(event <= end).astype(int))
        ratios = [train(program, "site", censored, "--event=event"), answer(program, "site")] / of_classes
        print(f"{rows} rows, times over classes: training {ratios[0]:.2f}, an answer {ratios[1]:.2f}")


def validate(program: str) -> None:
    """One model, on 10,000 rows of 20 columns, with subgroups and a model card."""
    frame = table(12_000, 0, numbers=19)
    for kind, rows in {"numbers": frame, "classes": frame.assign(y=cut(frame.y))}.items():
        train(program, "old", rows[:2000])
        rows[2000:].to_csv("new.csv", index=False)
        flags = ["--truth=y", "--model=old.model", "--report=card.html", "--by=kind", "--by=x0"]
        print(f"validate {kind}: {seconds(program, 'validate', 'new.csv', *flags):.1f} s")


def privacy(program: str) -> None:
    frame = table(500, 0)
    for kind, rows in {"numbers": frame, "classes": frame.assign(y=cut(frame.y))}.items():
        train(program, "own", rows)
        print(f"privacy, 500 rows of {kind}: {seconds(program, 'privacy', 'own.csv', '--model=own.model'):.1f} s")


def evaluate(program: str) -> None:
    """With one seed, and 200 rows at each site."""
    costs = []
    for count in [10, 100]:
        pd.concat(table(200, site).assign(site=f"site {site}") for site in range(count)).to_csv("all.csv", index=False)
        costs.append(usage(program, "evaluate", "all.csv", "--target=y", "--site-column=site", "--seeds=1"))
        print(f"evaluate, {count} sites: {costs[-1][0]:.1f} s and {costs[-1][1]:.0f} MB")
    print(f"it takes {costs[1][0] / costs[0][0]:.1f} times as long")


def main() -> None:
    parts = {part.__name__: part for part in [learn, classes, events, validate, privacy, evaluate]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    program = str(options.confero.resolve())
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table(100_000, 99).to_csv("queries.csv", index=False)
        for name in options.parts:
            parts[name](program)


if __name__ == "__main__":
    main()
