"""Ask the class: questions that phones answer, kept in one SQLite file and scored against the truth."""
