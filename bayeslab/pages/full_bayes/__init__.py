"""The full-Bayes page: Bob Carpenter's note of 2019, as experiments that a student can run."""

from bayeslab.pages.full_bayes import averaging, experiment, labels, rules, script, sweep
from bayeslab.pages.page import Page

PAGE = Page(
    "full-bayes",
    "Full Bayes",
    (averaging.VIEW, experiment.VIEW, sweep.VIEW, *rules.VIEWS, *labels.VIEWS),
    (averaging.QUESTION, rules.QUESTION, labels.QUESTION),
    script.script,
    uses_shared_data=False,
)
