import pytest

from bayeslab.study import design


@pytest.fixture
def short_chains(monkeypatch):
    """Cut every chain to 20 draws, which is too few to converge."""
    monkeypatch.setattr(design, "chain_length", lambda k: 20)
    monkeypatch.setattr(design, "ATTEMPTS", 1)
