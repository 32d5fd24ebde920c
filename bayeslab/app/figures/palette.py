"""Colours. Figures are written in the light theme's; the browser swaps them by `DARK` in the dark one."""

INK, GREY, FAINT, PAPER = "#22262f", "#6b7280", "#c3c8d1", "#fffffe"
CLASSES = ("#d9730d", "#1b6ac9", "#0b9a6d", "#c2408f", "#6b4a2b", "#8a7be0")
METHODS = {
    "map": "#cc3311",
    "laplace": "#008f7f",
    "vi-diag": "#c28a00",
    "vi-full": "#6a28d9",
    "mcmc": "#1a94d6",
    "exact": INK,
}
DASHES = {"vi-diag": "dash"}  # So that colour is not all that tells it from the full family.
PICK = "#3d8b1f"  # A weight chosen by hand, and its boundary.
LATENT = "#b800b8"
SERIES = ("#8f7300", "#1f9bd1", "#aa4499", "#117733", "#e06c4f", "#3b3fb0", "#44aa99", "#882255")

DARK = {
    INK: "#f0f2f6",
    GREY: "#a3aab8",
    FAINT: "#4a5160",
    PAPER: "#171715",
    CLASSES[0]: "#ffa94d",
    CLASSES[1]: "#62aefc",
    CLASSES[2]: "#3fd9a4",
    CLASSES[3]: "#f584c6",
    CLASSES[4]: "#e8dcb0",
    CLASSES[5]: "#b9adff",
    METHODS["map"]: "#ff6b4a",
    METHODS["laplace"]: "#2dd4bf",
    METHODS["vi-diag"]: "#f5d23c",
    METHODS["vi-full"]: "#a470ff",
    METHODS["mcmc"]: "#6cc4ff",
    PICK: "#8fdc63",
    LATENT: "#f070f0",
    "#8f7300": "#e3c23c",
    "#aa4499": "#dd88cc",
    "#117733": "#4cc274",
    "#3b3fb0": "#8f93ff",
    "#882255": "#e0709f",
}


def tint(colour: str, alpha: float) -> str:
    """A see-through colour, which shows on either background."""
    light, dark = bytes.fromhex(colour[1:]), bytes.fromhex(DARK.get(colour, colour)[1:])
    red, green, blue = ((a + b) // 2 for a, b in zip(light, dark, strict=True))
    return f"rgba({red},{green},{blue},{alpha:g})"


def _diverging(low: str, high: str, alpha: float) -> list[list]:
    return [[0, tint(low, alpha)], [0.5, tint(low, 0)], [0.5, tint(high, 0)], [1, tint(high, alpha)]]


PROBABILITY = _diverging(CLASSES[0], CLASSES[1], 0.5)
ERROR = _diverging(CLASSES[0], CLASSES[1], 0.95)
SPREAD = [[0, "rgba(124,92,214,0)"], [0.45, "rgba(134,84,214,0.6)"], [1, "rgba(214,48,120,0.95)"]]
HEIGHT = [[0, "rgba(90,160,70,0)"], [1, "rgba(70,160,60,0.85)"]]
