"""Writes a simulated table of Ctscan's full shape, to try the thesis's plan at that size without the real data.

    python studies/simulate_ctscan.py FOLDER
    confero study studies/thesis.toml --data FOLDER --out OUT --only ctscan,dropout --seeds 1

Its errors say nothing about the real Ctscan.
"""

import sys
from pathlib import Path

import numpy as np

ROWS, HISTOGRAM_BINS, PATIENTS = 53_500, 384, 97

random = np.random.default_rng(0)
patient = np.sort(random.integers(PATIENTS, size=ROWS))
position = random.uniform(0, 100, ROWS)
waves = np.sin(position[:, None] / random.uniform(5, 40, HISTOGRAM_BINS) + random.uniform(0, 7, HISTOGRAM_BINS))
build = random.normal(0, 0.3, (PATIENTS, HISTOGRAM_BINS))[patient]
bins = np.clip(0.5 * waves + build + random.normal(0, 0.2, waves.shape), -0.25, 1)

header = ",".join(["patientId", *(f"value{number}" for number in range(HISTOGRAM_BINS)), "reference"])
path = Path(sys.argv[1]) / "slice_localization_data.csv"
path.parent.mkdir(parents=True, exist_ok=True)
np.savetxt(path, np.column_stack([patient, bins, position]), fmt="%.6g", delimiter=",", header=header, comments="")
