"""Lets the hub's tests import the rig that they share with the benchmarks."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "benchmarks"))
