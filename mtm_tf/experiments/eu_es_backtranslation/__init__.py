"""Soto (2018), Table 22: what a dictionary, an ontology and backtranslation add to general text."""
