"""Classes for `verify` to read, and the claims that are made about them."""
