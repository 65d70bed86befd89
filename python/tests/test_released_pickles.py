"""Estimators that a release pickled, which a script beside them wrote, give the answers that they gave."""

import io
import pickle
from pathlib import Path

import pandas as pd
import pytest

RELEASED = Path(__file__).parents[2] / "crates/confero/tests/released"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning", "ignore::UserWarning")
@pytest.mark.parametrize("folder", ["format-2", "state-3"])
def test_they_open_and_answer_as_they_did(folder):
    queries, answered = pickle.loads((RELEASED / folder / "estimators.pickle").read_bytes())
    assert answered
    for estimator, stored in answered:
        found = estimator.explain(queries).to_csv(index=False)
        pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(text)) for text in [found, stored]), rtol=1e-3)
