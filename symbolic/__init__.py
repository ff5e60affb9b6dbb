"""The derivations, a folder for each topic. The gate finds every `Claim`, and book.py gives their order."""
