"""The full-Bayes page: Bob Carpenter's note of 2019, as experiments that a student can run."""

from bayeslab.app.page import Page

from . import averaging, controls, experiment, labels, rules, sweep, thresholding

PAGE = Page(
    "full-bayes",
    "Full Bayes",
    (averaging.VIEW, experiment.VIEW, sweep.VIEW, *rules.VIEWS, labels.VIEW, thresholding.VIEW),
    controls=controls.CONTROLS,
    uses_shared_data=False,
    reads_table=False,
    about="A 2019 note by Bob Carpenter claims that averaging predictions over the posterior (“full Bayes”) "
    "beats plugging in its mode or mean.",
)
