"""From text to tokens and back: sentences, protected spans, the lexicon and subwords."""
