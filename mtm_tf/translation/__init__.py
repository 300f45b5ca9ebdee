"""Text in, text out: `Translator`, its graph, the translation memory and other engines."""
