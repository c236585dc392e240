"""Rows are joined on ids, but bare row numbers are not ids."""

import numpy as np
import pandas as pd
import pytest

from shadowcheck import InputError
from tests.audit.reading import load

X = np.random.default_rng(0).normal(size=(8, 2))
ORDER = np.array([3, 0, 7, 1, 6, 2, 5, 4])
COUNT = np.arange(8)
NAMES = np.array(list("abcdefgh"))


def named(ids):
    return pd.Index(ids, name="id")


def embedding(data_ids, map_ids, rows, align=None):
    pd.DataFrame(X, data_ids, ["a", "b"]).to_csv("x.csv", index=data_ids is not None)
    pd.DataFrame(X[rows], map_ids, ["u", "v"]).to_csv("y.csv", index=map_ids is not None)
    return load("x.csv", ["y.csv"], align=align).embeddings["y"]


@pytest.mark.parametrize(
    ("data_ids", "map_ids", "rows", "align"),
    [
        (NAMES, NAMES[ORDER], ORDER, None),
        (named(COUNT), named(ORDER), ORDER, None),
        (named(COUNT + 2**60), named(ORDER + 2**60), ORDER, None),
        (named(COUNT + 100), named(ORDER + 100.0), ORDER, None),
        (COUNT[::-1], COUNT[::-1][ORDER], ORDER, None),
        (COUNT, COUNT + 1, COUNT, None),
        (NAMES, COUNT, COUNT, None),
        (COUNT, NAMES, COUNT, None),
        (COUNT**2, COUNT, COUNT, None),
        (ORDER, None, COUNT, None),
        (ORDER, COUNT, COUNT, "position"),
        (COUNT, ORDER, ORDER, "id"),
        (None, ORDER, ORDER, "id"),
        (NAMES, NAMES[ORDER], COUNT, "position"),
        (list("aabcdefg"), list("aabcdefg"), COUNT, None),
    ],
)
def test_rows_end_up_beside_their_own(data_ids, map_ids, rows, align):
    np.testing.assert_array_equal(embedding(data_ids, map_ids, rows, align), X)


@pytest.mark.parametrize(
    ("data_ids", "map_ids", "message"),
    [
        (ORDER, COUNT, "x.csv has a shuffled.*--align id.*--align position"),
        (COUNT, ORDER, "y.csv has a shuffled.*--align id.*--align position"),
        (None, ORDER, "y.csv has a shuffled"),
        (named(ORDER), COUNT, "x.csv has a shuffled"),
        (NAMES, list("abcdefgz"), "such as 'h', are not in y.csv"),
        (list("aabcdefg"), list("abacdefg"), "id 'a' more than once"),
    ],
)
def test_doubtful_ids_are_refused(data_ids, map_ids, message):
    with pytest.raises(InputError, match=message):
        embedding(data_ids, map_ids, COUNT)


def test_joining_needs_ids():
    with pytest.raises(InputError, match=r"y\.csv has none"):
        embedding(NAMES, None, COUNT, "id")


def test_embeddings_with_ids_are_joined_to_each_other_when_the_data_has_none():
    np.save("x.npy", X)
    pd.DataFrame(X, NAMES).to_csv("a.csv")
    pd.DataFrame(X, NAMES).iloc[ORDER].to_csv("b.csv")
    np.testing.assert_array_equal(load("x.npy", ["a.csv", "b.csv"]).embeddings["b"], X)
