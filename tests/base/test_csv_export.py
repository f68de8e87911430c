import csv
import io
import itertools

import pytest

from apps.base.csv_export import build_csv_response, escape_formula, render_csv, unescape_formula


def list_cells(max_length):
    """Return every string of up to `max_length` characters that are significant in formulas or in CSV."""
    return [
        "".join(characters)
        for length in range(max_length + 1)
        for characters in itertools.product("=+-@\t\r\n'\",a1", repeat=length)
    ]


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-a", "-1+1", "@SUM(A1)", "\tx", "\rx", "'=1"])
def test_escape_formula_returns_formula_with_apostrophe(cell):
    assert escape_formula(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "a=1", "'a", "-12", "-12.50", -12, None])
def test_escape_formula_returns_other_cells_unchanged(cell):
    assert escape_formula(cell) == cell


def test_unescape_formula_reverses_escape_formula():
    for cell in list_cells(max_length=3):
        assert unescape_formula(escape_formula(cell)) == cell


def test_render_csv_escapes_formula_in_any_column():
    for cell, other_cell in itertools.product(list_cells(max_length=3), ["", "a", '"', "\n", "="]):
        for row in ([cell], [cell, other_cell], [other_cell, cell]):
            text = "".join(render_csv(["name"], [[row]]))

            _, parsed_row = csv.reader(io.StringIO(text, newline=""))
            assert parsed_row == list(map(escape_formula, row))


def test_render_csv_yields_header_and_one_chunk_per_batch():
    chunks = render_csv(["id", "name"], [[(1, "a,b"), (2, None)], [(3, "c")]])

    assert list(chunks) == ["id,name\r\n", '1,"a,b"\r\n2,\r\n', "3,c\r\n"]


def test_build_csv_response_returns_attachment_with_byte_order_mark():
    response = build_csv_response("offers.csv", ["é\r\n"])

    assert response.getvalue() == "é\r\n".encode("utf-8-sig")
    assert response["Content-Disposition"] == 'attachment; filename="offers.csv"'
    assert response["Cache-Control"] == "no-store"
