"""Reads a class into a `Program`. This code is trusted, so it refuses whatever it does not know."""
