"""How estimators.pickle was made, with release 0.3. Never run it here again; copy it for a new format."""

import pickle
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

import confero

# Arrays, so that the estimators hold nothing of pandas.
X = np.random.default_rng(0).uniform(size=(80, 2))
y, queries = X[:, 0] + X[:, 1] ** 2, np.array([[0.5, 0.5], [0.01, 0.01], [0.9, 3.0]])
follow_up = np.rec.fromarrays([np.arange(80) % 4 > 0, 1 + 10 * y], names=["event", "time"])
estimators = [
    confero.WrappedRegressor(LinearRegression(), target_min=0).fit(X, y),
    confero.WrappedClassifier(LinearDiscriminantAnalysis()).fit(X, np.where(y > 0.8, "high", "low")),
    confero.FederatedRegressor(confero.SiteRegressor(width=8, recipe="thesis")).fit(X, y, sites=X[:, 0] > 0.5),
    confero.SiteSurvival(width=8).fit(X, follow_up),
]
answered = [(estimator, estimator.explain(queries).to_csv(index=False)) for estimator in estimators]
Path(__file__).with_name("estimators.pickle").write_bytes(pickle.dumps((queries, answered), protocol=5))
