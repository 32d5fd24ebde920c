import pytest

from bayeslab.inference import mcmc


@pytest.fixture
def short_chains(monkeypatch):
    """Cut every chain to 20 draws, which is too few to converge."""
    sample = mcmc.sample
    monkeypatch.setattr(
        mcmc, "sample", lambda problem, frame, plan, *rest: sample(problem, frame, plan._replace(draws=20), 1)
    )
