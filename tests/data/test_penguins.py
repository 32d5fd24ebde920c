import hashlib

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import bayeslab as bl
from bayeslab.data import penguins


def test_the_published_measurements():
    table = penguins.load()
    assert (table.columns, table.classes) == (
        ("Bill length (mm)", "Flipper length (mm)"),
        ("Adélie", "Chinstrap"),
    )
    assert np.bincount(table.y.astype(int)).tolist() == [151, 68]
    np.testing.assert_allclose(table.X.sum(axis=0), [9178.2, 41999])
    assert penguins.load() is table
    assert "Gorman" in penguins.CREDIT
    assert "CC0" in penguins.CREDIT


def test_the_classes_overlap_a_little():
    table = penguins.load()
    X = (table.X - table.X.mean(axis=0)) / table.X.std(axis=0)
    assert 0.9 < LogisticRegression(C=1e6).fit(X, table.y).score(X, table.y) < 0.99


def test_make_data_gives_the_rows_that_links_were_promised():
    parts = [bl.make_data("penguins", 2000, 1, split) for split in ("train", "validation", "test")]
    digest = hashlib.sha256(b"".join(array.tobytes() for part in parts for array in part)).hexdigest()
    assert digest[:16] == "f5e89bb931acdc65"
    assert bl.make_data("penguins", 7, 1, "test").X.tolist() == parts[2].X[:7].tolist()
    with pytest.raises(bl.InputError, match="separation must be left out"):
        bl.make_data("penguins", separation=2)


def test_all_three_species():
    every = penguins.load().multiclass
    assert every.classes == ("Adélie", "Chinstrap", "Gentoo")
    assert np.bincount(every.y.astype(int)).tolist() == [151, 68, 123]
    np.testing.assert_allclose(every.X[every.y == 2].mean(axis=0), [47.505, 217.187], atol=1e-3)
    assert np.bincount(bl.make_data("three-penguins", 2000).y.astype(int)).tolist() == [91, 41, 74]
