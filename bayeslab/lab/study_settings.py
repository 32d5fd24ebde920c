"""The settings of the full-Bayes page. Like the rest, their names and defaults are promises."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudySettings:
    pass
