"""The one-at-a-time search of Soto (2018), section 4.1."""
