"""Reading a 100,000 x 50 table with ids. The target is at most twice what pandas takes."""

import numpy as np
import pandas as pd
import pytest

from shadowcheck.files import load

ROWS, COLUMNS = 100_000, 50


@pytest.fixture(scope="module", params=["csv", "parquet"])
def path(request, tmp_path_factory):
    values = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    frame = pd.DataFrame(values, [f"cell{i}" for i in range(ROWS)]).add_prefix("gene")
    path = tmp_path_factory.mktemp("reading") / f"table.{request.param}"
    getattr(frame, f"to_{request.param}")(path)
    return path


def test_reading(race, path):
    def pandas():
        return (pd.read_csv(path, index_col=0) if path.suffix == ".csv" else pd.read_parquet(path)).to_numpy()

    ours, peers = race(lambda: load(str(path), []).data.values, {"pandas": pandas}, "0.5x")
    np.testing.assert_allclose(ours, peers["pandas"], atol=1e-14)
