import io

import pytest
from django.core.management import call_command

from apps.base.exceptions import InvalidInputError


def test_generate_writes_to_the_output_directory(clean_stores, tmp_path):
    size_flags = ["--customers=3", "--merchants=2", "--offers-per-merchant=4"]

    call_command("generate", *size_flags, "--out", tmp_path, stdout=io.StringIO())

    row_counts = {path.name: len(path.read_text().splitlines()) - 1 for path in tmp_path.iterdir()}
    assert row_counts == {"customers.csv": 3, "merchants.csv": 2, "offers.csv": 8}


def test_generatecatalog_raises_for_a_size_out_of_range():
    with pytest.raises(InvalidInputError, match="Dimensions must be from 0 to 10, not 11"):
        call_command("generatecatalog", "--dimensions=11")
