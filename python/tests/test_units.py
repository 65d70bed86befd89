"""Sites in other units."""

import pickle
import warnings

import numpy as np
import pytest

import confero
from simulated import quick_site, run


def test_a_site_with_daily_doses_is_left_out_until_it_is_accepted():
    weight = np.random.default_rng(0).uniform(50, 110, size=(300, 1))
    sites = np.repeat(["daily", "east", "west"], 100)
    dose = 0.39 * weight[:, 0] / np.where(sites == "daily", 7, 1)
    federation = confero.FederatedRegressor(quick_site(), rule="mean").fit(weight, dose, sites=sites)
    with pytest.warns(UserWarning, match="^site 'daily' ") as caught:
        assert federation.predict([[80]]) == pytest.approx([31.2], abs=1)
    assert str(caught[0].message).endswith("name it in `accept_units`")

    paths = [f"{name}.model" for name in federation.sites_]
    for path, site in zip(paths, federation.sites_.values(), strict=True):
        site.save(path)
    run("accept", "daily.model")
    of_files = pickle.loads(pickle.dumps(confero.FederatedRegressor.from_models(paths, rule="mean")))
    federation = pickle.loads(pickle.dumps(federation.set_params(accept_units=["daily"])))
    with warnings.catch_warnings(action="error"):
        assert federation.predict([[80]]) == pytest.approx([22.3], abs=1)
        assert of_files.predict([[80]]) == federation.predict([[80]])
    with pytest.raises(ValueError, match='no site "dialy"'):
        federation.set_params(accept_units=["dialy"]).predict([[80]])
