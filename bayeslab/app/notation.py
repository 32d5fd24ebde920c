"""The lecture's symbols and their colours, as short LaTeX commands. The colours suit both themes."""

import re

_INPUT, _WEIGHT, _OUTPUT, _VARIATIONAL, _LATENT = "#5584c8", "#579a35", "#bd7f00", "#a855e6", "#d233d2"
_SYMBOLS = {
    "x": (_INPUT, r"\boldsymbol{x}"),
    "X": (_INPUT, r"\boldsymbol{X}"),
    "w": (_WEIGHT, r"\boldsymbol{w}"),
    "y": (_OUTPUT, "y"),
    "yy": (_OUTPUT, r"\boldsymbol{y}"),
    "f": (_LATENT, "f"),
    "vnu": (_VARIATIONAL, r"\boldsymbol{\nu}"),
    "vmu": (_VARIATIONAL, r"\boldsymbol{\mu}"),
    "vL": (_VARIATIONAL, r"\boldsymbol{L}"),
    "vsigma": (_VARIATIONAL, r"\sigma"),
    "input": (_INPUT, None),  # These two colour the group that follows.
    "weight": (_WEIGHT, None),
}


def latex(formula: str) -> str:
    """Replace \\x, \\w and the rest by coloured symbols."""

    def expand(command: re.Match[str]) -> str:
        if command[1] not in _SYMBOLS:
            return command[0]
        colour, symbol = _SYMBOLS[command[1]]
        return rf"\textcolor{{{colour}}}" if symbol is None else rf"{{\textcolor{{{colour}}}{{{symbol}}}}}"

    return re.sub(r"\\([A-Za-z]+)", expand, formula)
