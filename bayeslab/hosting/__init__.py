"""The `bayeslab` command: one process, or several behind nginx."""
