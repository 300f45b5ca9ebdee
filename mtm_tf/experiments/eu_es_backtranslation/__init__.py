"""Soto (2018), Table 22: general text, plus a dictionary, ontology sentences and backtranslation."""
