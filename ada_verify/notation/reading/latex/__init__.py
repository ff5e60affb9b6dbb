"""From LaTeX to the plain text that the one reader takes. Nothing is evaluated on the way.

Each module builds on the one before: `spellings`, `tokens`, `symbols`, `factors`, `ranges`,
`expressions` and `operators`.
Where LaTeX has an ambiguity of plain text, such as 1/2x, it is passed on for the reader to refuse.
"""
