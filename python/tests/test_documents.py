"""The examples in the docstrings and in the manual run, and so does the notebook."""

import doctest
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import confero

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def beside_the_examples(in_fresh_folder):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize(
    "name",
    [
        *(name for name in confero.__all__ if name.endswith(("Regressor", "Classifier", "Survival"))),
        "evaluate",
        "validate",
    ],
)
def test_docstrings(name):
    examples = doctest.DocTestParser().get_doctest(getattr(confero, name).__doc__, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0


def test_the_manual():
    text = (ROOT / "docs/python.md").read_text().replace("```", "")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "manual", None, None))
    assert attempted > 0
    assert failed == 0


def test_the_notebook():
    Path("notebooks").mkdir()
    notebook = nbformat.read(ROOT / "notebooks/farms.ipynb", as_version=4)
    NotebookClient(notebook, timeout=240, startup_timeout=120).execute(cwd="notebooks")
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 3
    assert any("<iframe" in data.get("text/html", "") for data in shown)
