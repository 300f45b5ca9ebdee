"""Whole runs, one to a file: settings, data, `fit` and the result, in a resumable folder."""
