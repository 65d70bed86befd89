import numpy as np
import pandas as pd
import pytest

from confero import SiteClassifier, SiteRegressor


def rows(count):
    generator = np.random.default_rng(0)
    X = pd.DataFrame({"age": generator.normal(60, 10, count), "ward": generator.choice(["a", "b", "b"], count)})
    return X.set_axis(X.index + 1000), X.age.to_numpy() / 10 + (X.ward == "a").to_numpy() + generator.normal(size=count)


def test_reasons_add_up_to_the_prediction_and_keep_the_index():
    X, y = rows(150)
    model = SiteRegressor(width=16).fit(X, y)
    reasons = model.reasons(X)
    assert list(reasons) == ["reason:age", "reason:ward", "baseline"]
    assert reasons.index.equals(X.index)
    np.testing.assert_allclose(reasons.sum(axis=1), model.predict(X), atol=1e-12)
    assert (reasons["reason:ward"][X.ward == "b"] == 0).all()
    assert model.reasons(X[:0]).shape == (0, 3)


def test_reasons_of_classes_are_those_of_the_rarer_unless_another_is_named():
    X, y = rows(150)
    model = SiteClassifier(width=16).fit(X, np.where(y > 7, "died", "lived"))
    died, lived = model.predict_proba(X[:5]).T
    np.testing.assert_allclose(model.reasons(X[:5]).sum(axis=1), died, atol=1e-12)
    np.testing.assert_allclose(model.reasons(X[:5], positive="lived").sum(axis=1), lived, atol=1e-12)
    with pytest.raises(ValueError, match="no class"):
        model.reasons(X, positive="cured")
