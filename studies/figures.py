"""Prints the figures of docs/studies.md from studies' results.

    python studies/figures.py OUT

OUT has a folder for each plan that ran, named after it: OUT/thesis is the `--out` of thesis.toml. Errors are means over
the seeds, and then geometric means over the data sets. The thesis's ranks and tests are in OUT/thesis/tables.md.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

PUBLISHED = Path(__file__).resolve().parent.parent / "crates/study/src/output/thesis/published.csv"
PROPOSED, DEFAULT = "d-ens-norm", "familiarity"
THESIS_RULES = [PROPOSED, "d-ens", "d-sel-norm", "d-sel", "median", "mean", "global-mean", "near-mean"]


def show(title: str, figures: pd.DataFrame | pd.Series) -> None:
    print(f"{title}:\n{figures.round(3).to_string()}\n")


def per_dataset(results: pd.DataFrame, measure: str, *columns: str) -> pd.DataFrame:
    """Means over the seeds, with a row for each data set."""
    return results.pivot_table(measure, "dataset", list(columns), sort=False)


def geometric_means(table: pd.DataFrame) -> pd.Series:
    return pd.Series(np.exp(table.map(np.log).mean()))


def overall(results: pd.DataFrame, measure: str, rows: str, columns: str) -> pd.DataFrame:
    return geometric_means(per_dataset(results, measure, rows, columns)).unstack(sort=False)


def compare(title: str, ratios: pd.DataFrame) -> None:
    show(title, pd.concat([ratios.T, geometric_means(ratios).rename("all"), (ratios < 1).sum().rename("wins")], axis=1))


def thesis(results: pd.DataFrame) -> None:
    show("MAE", overall(results, "mae", "noise", "rule"))
    dropout = results[results["noise"] == "dropout"]
    ours, published = per_dataset(dropout, "mae", "rule"), pd.read_csv(PUBLISHED).query("noise == 'dropout'")
    rules = ["oracle", PROPOSED]
    theirs = per_dataset(published.query("dataset != 'weather'"), "mae", "rule")
    compare("MAE over that of table 3", (ours[rules] / theirs[rules]).dropna())
    show("MAE under dropout", ours)
    show("Its deviation over the seeds", dropout.pivot_table("mae", "dataset", "rule", "std")[rules])
    compare("MAE of the proposed rule over that of d-ens", ours[[PROPOSED]].div(ours["d-ens"], axis=0))
    show("The worst rule", ours[THESIS_RULES].idxmax(axis=1).value_counts())
    for rule in rules:
        noises = per_dataset(results[results["rule"] == rule], "mae", "noise")
        compare(f"MAE of {rule} over that under dropout", noises.div(noises["dropout"], axis=0))


def own_site(results: pd.DataFrame) -> None:
    """Rule `mean` shows what chance gives."""
    for measure in ["own_site_picked", "own_site_weight"]:
        shares = per_dataset(results, measure, "rule")[["mean", PROPOSED, "d-ens", "oracle", DEFAULT]]
        show(measure, pd.concat([shares, shares.mean().to_frame("all").T]))


def choosing_a_rule(results: pd.DataFrame) -> None:
    show("Picked among all rules", results[results["rule"] == "chosen"]["settled"].value_counts())
    among = results[results["rule"].isin(THESIS_RULES)]
    runs = among.groupby(["dataset", "seed"])
    picked, best = (among.loc[runs[measure].idxmin()] for measure in ["validation_rmse", "rmse"])
    show("Picked among the thesis's", picked["rule"].value_counts())
    ways = [picked.assign(rule="picked"), best.assign(rule="in hindsight"), among[among["rule"] == PROPOSED]]
    show("RMSE", geometric_means(per_dataset(pd.concat(ways), "rmse", "rule")))


def open_differences(results: pd.DataFrame) -> None:
    chosen = results[results["rule"].isin(["oracle", PROPOSED, "d-ens"])]
    show("MAE", chosen.pivot_table("mae", ["dataset", "rule"], "variant", sort=False))


def arms(results: pd.DataFrame) -> None:
    named = results.assign(arm=results["variant"] + ", " + results["noise"])
    show("RMSE", overall(named, "rmse", "arm", "rule"))
    proposed = named[named["rule"] == PROPOSED]
    show("The proposed rule's RMSE", proposed.pivot_table("rmse", "arm", "dataset", ["mean", "std"], sort=False))
    show("How often it picks the own site", per_dataset(proposed, "own_site_picked", "arm").mean())


def costs(folder: Path) -> pd.DataFrame:
    """From the table of costs in tables.md, relative to the plan's first variant."""
    section = (folder / "tables.md").read_text().split("What the networks cost")[1].split("\n#")[0]
    head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in section.split("\n") if "|" in line)
    table = pd.DataFrame(rows, columns=head).set_index(head[:2]).iloc[:, -2:].astype(float)
    relative = table / table.groupby(level=0).transform("first")
    return pd.DataFrame(np.exp(relative.map(np.log).groupby(level=1, sort=False).mean()))


def ensembles(results: pd.DataFrame) -> None:
    own = results[results["rule"] == "own-site"]
    measure = "rmse" if "rmse" in own else "log_loss"
    figures = {measure: geometric_means(per_dataset(own, measure, "variant"))}
    if measure == "log_loss":
        runs = own.pivot_table(measure, ["dataset", "seed"], "variant", sort=False)
        figures["accuracy"] = geometric_means(per_dataset(own, "accuracy", "variant"))
        figures["beats no dropout"] = runs.lt(runs["no dropout"], axis=0).sum()
    show("Each site on its own rows", pd.DataFrame(figures))


PLANS: dict[str, Callable[[pd.DataFrame], None]] = {
    "thesis": thesis,
    "open-differences": open_differences,
    "own-site": own_site,
    "choosing-a-rule": choosing_a_rule,
    "little-and-noisy-data": arms,
    "more-noises": arms,
    "sweeps": arms,
    "ensembles*": ensembles,
}

if __name__ == "__main__":
    for pattern, print_figures in PLANS.items():
        for path in sorted(Path(sys.argv[1]).glob(f"{pattern}/results.csv")):
            print(f"# {path.parent.name}\n")
            print_figures(pd.read_csv(path))
            if print_figures is ensembles:
                show("Cost to train, and per query", costs(path.parent))
