"""The presenter's side of a poll."""

from bayeslab.app.page import Page
from bayeslab.app.tour import Stop


def panel(page: Page, stop: Stop | None, hidden: bool) -> None:
    """Runs with every screen of projector mode. `hidden` says that the stop's answer is not yet shown."""
