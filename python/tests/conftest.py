import pytest
from threadpoolctl import threadpool_limits

import confero
from simulated import quick_site, sites_frame, split


@pytest.fixture(autouse=True)
def in_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def one_thread_for_scikit_learn():
    """OpenMP's threads spin while they wait, which on a busy machine makes boosting a hundred times slower."""
    import sklearn.ensemble  # noqa: F401  # loads the library that is to be limited

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def federation():
    return confero.FederatedRegressor(quick_site(), share="exact").fit(*split(sites_frame(200)), sites="site")


@pytest.fixture
def queries():
    return sites_frame(50, seed=1)
