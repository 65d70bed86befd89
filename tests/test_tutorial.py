"""The tutorial runs as it is written, and comes to what it says."""

import re
import shutil
import subprocess
import sys

import pytest
from federation_rig import ROOT, read_csv
from manual_rig import run_commands


def test_the_script_writes_the_exports(tmp_path):
    (tmp_path / "hospitals").mkdir()
    subprocess.run([sys.executable, shutil.copy(ROOT / "examples/make_hospitals.py", tmp_path)], check=True, timeout=60)
    written, committed = (
        {path.name: path.read_bytes() for path in folder.glob("hospitals/*.csv")}
        for folder in [tmp_path, ROOT / "examples"]
    )
    assert written == committed


def test_the_tutorial(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed, failed = run_commands((ROOT / "docs/tutorial.md").read_text(), tmp_path)
    folder = tmp_path / "tutorial"

    # North's and West's exports do not fit without a mapping.
    assert [line.split()[:4] for line in failed] == [["3", "confero", "dictionary", "check"]] * 2
    assert "it passes the audit" in printed
    assert printed.count("Use the learned model") == 2
    own, by_files, by_hub = map(float, re.findall(r"errors count more, is ([\d.]+) \(", printed))
    assert by_files < 0.9 * own
    assert by_hub == pytest.approx(by_files, rel=0.05)
    assert all("<html" in (folder / f"{page}.html").read_text() for page in ["privacy", "card", "card-by-hub"])
    fused = read_csv((folder / "fused.csv").read_text())
    assert [row["answered"] for row in fused] == ["3", "3"]
    # What the law of the simulation gives these two patients.
    assert [float(row["prediction"]) for row in fused] == pytest.approx([171, 31], abs=12)
