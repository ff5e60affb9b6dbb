"""All that is behind `check FILE.toml`: its tables, their proofs, and the tests of their targets."""
