"""In-domain training pairs from a dictionary, an ontology and monolingual text (Soto 2018, 4.2)."""
