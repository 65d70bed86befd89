"""Draws the README's picture: three simulated sites that each know part of a curve, and their fused prediction.

pip install . matplotlib
python examples/draw_picture.py docs/picture.svg
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import confero

CENTRES = {"north": 1.5, "middle": 5.0, "south": 8.5}
COLOURS = ["#0072b2", "#e69f00", "#009e73"]
ROWS = 200

random = np.random.default_rng(0)
rows = pd.concat(pd.DataFrame({"site": site, "x": random.normal(mean, 0.9, ROWS)}) for site, mean in CENTRES.items())
rows["y"] = np.sin(1.1 * rows["x"]) + 0.15 * rows["x"] + random.normal(0, 0.12, len(rows))
federation = confero.FederatedRegressor().fit(rows[["x"]], rows["y"], sites=rows["site"])
x = np.linspace(0, 10, 200)
fused = federation.explain(pd.DataFrame({"x": x}))

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "axes.spines.top": False, "axes.spines.right": False})
figure, (curves, weights) = plt.subplots(2, figsize=(9, 4.4), sharex=True, height_ratios=[4, 1], layout="constrained")
for site, colour in zip(CENTRES, COLOURS, strict=True):
    own = rows[rows["site"] == site][::3]
    curves.scatter(own["x"], own["y"], s=7, color=colour, alpha=0.6, linewidths=0)
    curves.plot(x, fused[f"mean:{site}"], "--", color=colour, linewidth=1.2, label=f"{site} alone")
curves.plot(x, fused["prediction"], color="black", label="fused")
curves.fill_between(x, fused["lower"], fused["upper"], color="black", alpha=0.12, linewidth=0, label="90% interval")
curves.set(ylabel="target", xlim=(0, 10))
weights.stackplot(x, [fused[f"weight:{site}"] for site in CENTRES], colors=COLOURS)
weights.set(xlabel="query", ylabel="weight", ylim=(0, 1), yticks=[0, 1])
figure.legend(loc="outside upper center", ncols=5, frameon=False)
figure.savefig(sys.argv[1], metadata={"Date": None})
