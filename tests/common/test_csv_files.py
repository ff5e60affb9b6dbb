"""Text that is written as CSV stays text in a spreadsheet."""

import io

import pandas as pd

from ada_verify.common.csv_files import csv_text, unguarded


def test_text_stays_text_in_a_spreadsheet_and_can_be_restored():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "'=1", "-1\n=2"]
    harmless = ["-1", "+0.5", "-1e-3", "it's", "'quoted'", "a\r=1"]
    text = csv_text(pd.DataFrame({"=name": formulas + harmless}))
    cells = pd.read_csv(io.StringIO(text, newline=""), dtype=object)["'=name"].tolist()
    assert cells == [f"'{cell}" for cell in formulas] + harmless
    assert [unguarded(cell) for cell in cells] == formulas + harmless
