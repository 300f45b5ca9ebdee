"""Reading and writing users' files: lines, tables, translators' formats, TFDS and downloads."""
