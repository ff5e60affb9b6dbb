"""The vault: a test set that may be reused, with intervals that stay true."""
