import numpy as np
from sklearn.linear_model import LogisticRegression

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
