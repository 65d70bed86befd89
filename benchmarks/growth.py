"""Measures how each command's time and memory grow at ten times the rows, the columns, the classes and the sites.

    python benchmarks/growth.py target/release/confero [rows] [columns] [classes] [sites]

The tables are simulated. Times are processor seconds on one thread, and memory is the peak resident size. It needs GNU
time.
"""

import argparse
import contextlib
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import confero
from commands import table, usage

# New rows to predict, and to validate on, for each row of a site.
QUERIES_PER_ROW = 100
LATER_PER_ROW = 5
TERMS = "--dictionary=terms.json"


@dataclass(frozen=True)
class Size:
    rows: int = 200
    columns: int = 8
    # With 0, the target is a number.
    classes: int = 0
    sites: int = 3

    def table(self, rows: int, seed: int) -> pd.DataFrame:
        frame = table(rows, seed, numbers=self.columns - 1)
        if not self.classes:
            return frame
        return frame.assign(y=pd.qcut(frame.y, self.classes, labels=self.class_names()))

    def class_names(self) -> list[str]:
        return [f"class {number}" for number in range(self.classes)]

    def dictionary(self) -> str:
        levels = {"kind": list("abcd")} | ({"y": self.class_names()} if self.classes else {})
        number = {"type": "number", "constraints": {"minimum": -30, "maximum": 30}}
        fields = [
            {"name": name} | ({"type": "string", "categories": levels[name]} if name in levels else number)
            for name in self.table(100, 0)
        ]
        return json.dumps({"fields": fields})


def write_files(program: str, size: Size) -> None:
    """The member's tables, and a model and a validation of each other site."""
    member = size.table(size.rows, 0)
    member.to_csv("member.csv", index=False)
    member.head(20).to_csv("few.csv", index=False)
    size.table(QUERIES_PER_ROW * size.rows, 1).to_csv("queries.csv", index=False)
    size.table(LATER_PER_ROW * size.rows, 2).to_csv("later.csv", index=False)
    Path("terms.json").write_text(size.dictionary())
    if not size.classes:
        event, end = np.random.default_rng(0).exponential([np.exp(-member.y), np.ones(size.rows)])
        times = member.assign(y=np.minimum(event, end).round(6) + 1e-6, event=(event <= end).astype(int))
        times.to_csv("times.csv", index=False)
    for site in range(size.sites):
        size.table(size.rows, 10 + site).to_csv(f"{site}.csv", index=False)
        confero(program, "train", f"{site}.csv", "--target=y", f"--out={site}.model")
        validation = confero(program, "validate", "later.csv", "--truth=y", f"--model={site}.model", "--json")
        Path(f"{site}.json").write_text(validation)


def command_lines(size: Size, grown: str) -> dict[str, str]:
    """Those whose work depends on what is `grown`."""
    models = " ".join(f"--model={site}.model" for site in range(size.sites))
    of_sites = {
        "`predict`, fused": f"predict queries.csv {models} --out=out.csv",
        "`learn`": f"learn member.csv --target=y {models} --out=learned.model",
    }
    if grown == "sites":
        return of_sites | {"`combine`": "combine " + " ".join(f"{site}.json" for site in range(size.sites))}
    of_one = {
        "`train`": "train member.csv --target=y --out=own.model",
        "`train --epsilon`": f"train member.csv --target=y {TERMS} --epsilon=3 --independent --out=noisy.model",
        "`train --event`": "" if size.classes else "train times.csv --target=y --event=event --out=times.model",
        "`predict --reasons`": "predict few.csv --model=own.model --reasons --out=out.csv",
        "`validate`": "validate later.csv --truth=y --model=own.model --report=card.html",
        "`privacy`": "privacy member.csv --model=own.model",
        "`dictionary check`": f"dictionary check queries.csv {TERMS}",
        "`site answer`": "site answer later.csv --model=0.model --state=site --client=member --out=reply.json",
    }
    return {name: line for name, line in (of_one | of_sites).items() if line}


def measure(program: str, size: Size, grown: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files(program, size)
        costs = {name: usage(program, *line.split()) for name, line in command_lines(size, grown).items()}
    return pd.DataFrame(costs, index=["seconds", "MB"]).T


def main() -> None:
    smallest = {"rows": Size(), "columns": Size(), "classes": Size(classes=3), "sites": Size()}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("confero", type=Path)
    parser.add_argument("parts", nargs="+", choices=smallest)
    options = parser.parse_args()
    program = str(options.confero.resolve())
    for grown in options.parts:
        size = smallest[grown]
        before = measure(program, size, grown)
        after = measure(program, replace(size, **{grown: 10 * getattr(size, grown)}), grown)
        print(f"\nFrom {size}, with ten times the {grown}:")
        both = pd.concat({"before": before, "after": after}, axis="columns")
        print(both.to_string(float_format="{:.2f}".format), flush=True)


if __name__ == "__main__":
    main()
