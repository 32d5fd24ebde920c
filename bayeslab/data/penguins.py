"""A real data set: three species of penguin, two of which overlap a little."""

from functools import cache
from importlib.resources import files

from bayeslab.data.tables import Table, read_table

CREDIT = (
    "Palmer penguins: collected by Kristen Gorman and the Palmer Station Long Term Ecological Research "
    "Program, published by Allison Horst, Alison Hill and Kristen Gorman, and free to use under CC0."
)


def file() -> bytes:
    return files("bayeslab.data").joinpath("penguins.csv").read_bytes()


@cache
def load() -> Table:
    """Bill and flipper lengths of Adélie (class 0) and Chinstrap (class 1). `multiclass` adds Gentoo."""
    return read_table(file(), positive="Chinstrap", negative="Adélie")
