"""The CSV downloads, read back by other code and checked against scikit-learn."""

import csv
import io

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from bayeslab.app.boards.cache import MB, Cache
from bayeslab.app.lab import Lab
from bayeslab.app.settings import defaults
from bayeslab.app.takeaway import tables
from bayeslab.data.tables import Table, read_table
from pages import PAGES
from pages.mcmc.common import chain_fit

CACHE = Cache(50 * MB)
FILES = (tables.draws_csv, tables.predictions_csv, tables.metrics_csv)


def lab_of(dataset="overlap", **changes):
    return Lab(defaults(dataset).but(**changes), CACHE)


def rows_of(file):
    return list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))


def numbers(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows]).squeeze()


def results_of(lab, page):
    return PAGES[page].views[0].draw(lab).results


def files_of(lab, page):
    return [rows_of(make(lab, results_of(lab, page))) for make in FILES]


@pytest.mark.parametrize("dataset", ["overlap", "penguins"])
def test_the_data_reads_back_exactly_with_its_splits(dataset):
    lab = lab_of(dataset)
    file = tables.data_csv(lab)
    table, splits = read_table(file), np.array([row["split"] for row in rows_of(file)])
    for split in ("train", "validation", "test"):
        X, y = getattr(lab.data, split)
        assert np.array_equal(table.X[splits == split], X)
        assert np.array_equal(table.y[splits == split], y)


def test_points_that_stand_in_for_every_split_are_listed_once():
    lab = lab_of("drawn", points=((1.0, 2.0, 1), (-1.0, 0.5, 0)))
    assert [row["split"] for row in rows_of(tables.data_csv(lab))] == ["train", "train"]
    assert "training points stand in" in files_of(lab, "data")[2][0]["warnings"]


def test_the_mcmc_page_gives_its_own_chains_and_all_else_follows_from_them():
    lab = lab_of(sampler="metropolis", tuning="hand", chains=2, draws=50)
    draws, predictions, (scores,) = files_of(lab, "mcmc")
    assert [(row["chain"], row["draw"]) for row in draws[49:51]] == [("1", "50"), ("2", "1")]
    W, X = numbers(draws, "w1", "w2"), numbers(predictions, "x1", "x2")
    assert np.array_equal(W, chain_fit(lab).draws.reshape(100, 2))
    y, p, predicted = numbers(predictions, "y", "p", "predicted").T
    assert p == pytest.approx(expit(X @ W.T).mean(axis=1))
    assert np.array_equal(predicted, p > 0.5)
    expected = {
        "accuracy": metrics.accuracy_score(y, predicted),
        "precision": metrics.precision_score(y, predicted),
        "recall": metrics.recall_score(y, predicted),
        "auc": metrics.roc_auc_score(y, p),
        "log_loss": metrics.log_loss(y, p),
        "brier": metrics.brier_score_loss(y, p),
    }
    assert {name: float(scores[name]) for name in expected} == pytest.approx(expected)
    assert (scores["method"], scores["elbo"]) == ("Metropolis", "")
    assert "Not converged" in scores["warnings"]


def test_the_map_page_gives_the_point_where_its_optimiser_stopped():
    lab = lab_of(steps=1, rate=0.01, start_x=-1.0, start_y=3.0, prior_sd=3.0)
    (X, y), start = lab.data.train, np.array([-1.0, 3.0])
    gradient = X.T @ (expit(X @ start) - y) + start / 9
    assert numbers(files_of(lab, "map")[0], "w1", "w2") == pytest.approx(start - 0.01 * gradient)


def test_the_vi_page_gives_draws_of_the_chosen_family_at_its_own_tuning():
    lab = lab_of(family="full", vi_steps=5)
    draws, _, (scores,) = files_of(lab, "vi")
    fit = lab.fit("vi-full", learning_rate=0.1, steps=5, samples=10)
    assert float(scores["elbo"]) == fit.elbo
    error = numbers(draws, "w1", "w2").mean(axis=0) - fit.mean
    assert np.all(np.abs(error) < 4 * np.sqrt(np.diag(fit.cov) / tables.DRAWS))


def test_a_calibration_view_gives_each_of_the_temperatures_that_it_draws():
    lab = lab_of(distortion=4.0)
    results = PAGES["calibration"].view("confidence").draw(lab).results
    _, predictions, scores = (rows_of(make(lab, results)) for make in FILES)
    logits = numbers(predictions, "logit").reshape(3, -1)
    temperatures = numbers(scores, "temperature")
    assert temperatures.tolist() == [4, 1, 0.25]
    assert logits == pytest.approx(logits[1] / temperatures[:, None])


@pytest.mark.parametrize(("page", "changes"), [("map", {"rate": 10.0}), ("vi", {"vi_rate": 10.0})])
def test_a_run_that_blew_up_still_downloads_with_its_warning(page, changes):
    assert files_of(lab_of(prior_sd=0.1, **changes), page)[2][-1]["warnings"]


@pytest.mark.parametrize(
    "name", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "＝A1", "a;=A1", 'a;"=A1', "a\t=A1"]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_name_becomes_a_formula_whatever_separator_a_spreadsheet_assumes(name, separator):
    X, y = np.arange(20.0).reshape(10, 2), np.arange(10.0) % 2
    lab = lab_of("upload", table=Table(X, y, (name, name), name, (name, name), (), ()))
    for file in (tables.data_csv(lab), tables.predictions_csv(lab, results_of(lab, "data"))):
        lines = csv.reader(io.StringIO(file.decode("utf-8-sig")), delimiter=separator)
        cells = [cell.lstrip() for line in lines for cell in line]
        assert any(name[-2:] in cell for cell in cells)
        assert [cell for cell in cells if cell.startswith(tuple("=+-@＝")) and not cell[1].isdigit()] == []
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize("name", ["-1", "+1", "Größe, cm", "a-b", "a; b"])
def test_harmless_names_are_left_alone(name):
    assert tables.as_text(name) == name
