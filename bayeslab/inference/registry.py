"""Every method, by name. The library's, the pages' and the studies' lists all come from here."""

from bayeslab.inference import exact, hmc, laplace, map, metropolis, nuts, vi

METHODS = {
    method.name: method
    for method in (
        map.METHOD,
        laplace.METHOD,
        vi.DIAGONAL,
        vi.FULL,
        metropolis.METHOD,
        hmc.METHOD,
        nuts.METHOD,
        exact.METHOD,
    )
}


def labels(*families: str) -> dict[str, str]:
    """Name → label, for the methods that give one of these kinds of posterior."""
    return {name: method.label for name, method in METHODS.items() if method.family in families}
