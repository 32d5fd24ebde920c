"""The repeated experiment, against an independent replication and against other ways to the same numbers."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

import bayeslab as bl
from bayeslab.study import design
from bayeslab.study.averaging import why_averaging_wins
from bayeslab.study.experiment import METHODS, run_repeat
from bayeslab.study.simulation import Scenario, covariance, simulate
from bayeslab.study.summary import score

SMALL = {"n": 20, "k": 2, "n_test": 100}
OPENING = Scenario(n=8, k=2, n_test=200)

# (true sd, prior sd) → the log loss of full Bayes, MAP − Bayes and posterior mean − Bayes, from an
# independent implementation run on 60 other data sets.
REPLICATION = {
    (0.5, 2.0): (0.48, 0.057, 0.165),
    (2.0, 2.0): (0.21, 0.013, 0.061),
    (0.5, 0.5): (0.40, 0.001, 0.005),
}


@pytest.mark.parametrize(("true_sd", "prior_sd"), REPLICATION)
def test_twenty_repeats_agree_with_the_replication(true_sd, prior_sd):
    study = bl.full_bayes_study(true_sd=true_sd, prior_sd=prior_sd)
    differences = study.differences()
    ours = study.means()["bayes"], differences["map"], differences["posterior-mean"]
    for estimate, theirs in zip(ours, REPLICATION[true_sd, prior_sd], strict=True):
        assert abs(estimate.mean - theirs) < 4 * estimate.se
    assert differences["truth"].mean < -4 * differences["truth"].se
    assert [report.converged for report in study.diagnostics] == [True] * 20
    assert study.warnings == []


def test_the_data_have_the_stated_distribution():
    assert covariance(5, 0.9)[0].round(2).tolist() == [1, 0.9, 0.81, 0.73, 0.66]
    assert (covariance(3, 0) == np.eye(3)).all()
    weights, train, test = simulate(Scenario(n=20_000, k=4, rho=0.7, true_sd=1.0))
    np.testing.assert_allclose(np.cov(train.X.T), covariance(4, 0.7), atol=0.04)
    found = LogisticRegression(C=1e6).fit(train.X, train.y)  # Thresholded labels would send these far off.
    np.testing.assert_allclose(np.append(found.intercept_, found.coef_), weights, atol=0.15)
    assert not np.isin(test.X, train.X).any()
    assert simulate(Scenario(k=500, true_sd=3)).weights.std() == pytest.approx(3, rel=0.1)


def test_raising_n_keeps_the_earlier_points():
    few, many = simulate(Scenario(n=10)), simulate(Scenario(n=30))
    np.testing.assert_allclose(few.train.X, many.train.X[:10], atol=1e-12)
    assert (few.train.y == many.train.y[:10]).all()
    assert (few.test.X == many.test.X).all()


def test_a_repeat_depends_on_its_settings_and_number_alone():
    calls = []
    long = bl.full_bayes_study(**SMALL, repeats=4, progress=lambda *call: calls.append(call))
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert bl.full_bayes_study(**SMALL, repeats=2).outcomes == long.outcomes[:2]
    assert run_repeat(Scenario(**SMALL), 3) == long.outcomes[3]
    other = bl.full_bayes_study(**SMALL, repeats=4, seed=1)
    assert len({*long.log_loss["bayes"], *other.log_loss["bayes"]}) == 8
    for table in (long.log_loss, long.rmse, long.spherical_loss, long.absolute_loss):
        assert {method: values.shape for method, values in table.items()} == dict.fromkeys(METHODS, (4,))
    gaps = long.rmse["map"] - long.rmse["bayes"]
    assert long.differences("rmse")["map"][:2] == pytest.approx((gaps.mean(), gaps.std(ddof=1) / 2))
    assert np.isnan(bl.full_bayes_study(**SMALL, repeats=1).differences()["map"].se)


def test_padded_fits_score_as_the_public_ones_do():
    """One predictor is padded to two. Full Bayes is checked against quadrature, which needs no chains."""
    scenario = Scenario(n=10, k=1, n_test=300, true_sd=1.5)
    weights, train, test = simulate(scenario, 0)
    ours = run_repeat(scenario, 0).scores
    X, X_test = np.pad(train.X, ((0, 0), (0, 1))), np.pad(test.X, ((0, 0), (0, 1)))
    fits = {name: bl.fit(X, train.y, name, 2.0) for name in ("laplace", "vi-diag", "vi-full")}
    exact = bl.fit(train.X, train.y, "exact", 2.0)
    mode = LogisticRegression(C=4, fit_intercept=False, tol=1e-10).fit(np.insert(train.X, 0, 1, 1), train.y)
    Phi = np.insert(test.X, 0, 1, 1)
    expected = {name: (fit.predict(X_test), 1e-5) for name, fit in fits.items()} | {
        "map": (mode.predict_proba(Phi)[:, 1], 1e-5),
        "truth": (expit(Phi @ weights), 1e-9),
        "bayes": (exact.predict(test.X), 0.01),
        "posterior-mean": (expit(Phi @ exact.mean), 0.01),
    }
    for method, (p, tolerance) in expected.items():
        wanted = {
            "log_loss": log_loss(test.y, p),
            "rmse": brier_score_loss(test.y, p) ** 0.5,
            "spherical_loss": bl.spherical_loss(test.y, p),
            "absolute_loss": np.abs(test.y - p).mean(),
        }
        assert ours[method] == pytest.approx(wanted, abs=tolerance), method


def test_a_confident_mistake_has_a_finite_log_loss():
    assert score(np.array([0.0, 1.0]), np.array([800.0, 800.0]))["log_loss"] == 400


def test_chains_that_are_too_short_are_reported(short_chains):
    study = bl.full_bayes_study(**SMALL, repeats=1)
    assert not study.diagnostics[0].converged
    assert study.warnings[0].startswith("Repeat 1: The chains cannot be trusted")
    assert "cannot be trusted" in why_averaging_wins(OPENING).warnings[0]


def test_the_sliders_compile_only_a_few_shapes():
    assert len({design.width(k) for k in range(2, 129)}) == 4


@pytest.mark.parametrize(
    "bad",
    [
        *({"n": 0}, {"n": 2.5}, {"k": "many"}, {"k": 10**6}, {"rho": 1}, {"rho": np.nan}, {"n_test": 0}),
        *({"true_sd": -1}, {"prior_sd": 0}, {"prior_sd": 1e9}, {"seed": -1}, {"seed": 2**32}),
        *({"repeats": 0}, {"repeats": 10**9}, {"progress": True}),
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(bl.InputError, match=f"^{next(iter(bad))} must"):
        bl.full_bayes_study(**bad)


def test_equal_settings_are_one_key():
    assert len({Scenario(), Scenario(n=200.0, k=np.int64(50), rho=np.array(0.9), prior_sd=2)}) == 1


@pytest.mark.parametrize("scenario", [OPENING, Scenario(n=30, k=20, n_test=70)])
def test_the_view_of_one_data_set_is_the_experiment_draw_by_draw(scenario):
    view, outcome = why_averaging_wins(scenario, 1), run_repeat(scenario, 1)
    assert view.losses == pytest.approx({name: outcome.scores[name]["log_loss"] for name in view.losses})
    assert view.W.shape == (view.sampler.draws, scenario.k + 1)
    points = [view.forecasts(x) for x in view.X_test]
    averaged, alone = [said["bayes"] for _, said in points], [draws[7] for draws, _ in points]
    assert view.losses["bayes"] == pytest.approx(log_loss(view.y_test, averaged))
    assert view.draw_losses[7] == pytest.approx(log_loss(view.y_test, alone), rel=1e-4)
    assert view.losses["bayes"] < view.draw_losses.mean()  # Jensen's inequality.
    assert view.draws_beaten["map"] == (view.draw_losses > view.losses["map"]).mean()
    gaps = [abs(said["bayes"] - said["map"]) for _, said in points]
    assert gaps[view.telling_point] == max(gaps)
