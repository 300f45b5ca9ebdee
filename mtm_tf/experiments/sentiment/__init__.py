"""The sentiment experiments of Tebbifakhr et al. (2019)."""
