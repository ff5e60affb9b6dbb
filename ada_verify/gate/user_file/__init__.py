"""All that is behind `check FILE.toml`: its tables, their proofs, and the tests of their targets.

`toml_file` reads the entries, `meanings` says which statement each stands for, and `sequence` has them
judged. `derived_values` puts what was derived into later tables. `statements_file` runs all that, and then
the tables that name code. To add a kind of such table, see `CodeTable` in `tables`.
"""
