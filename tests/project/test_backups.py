import pytest
from django.core.management import call_command

from apps.base import sql
from apps.base.exceptions import InvalidInputError


def test_backup_raises_for_empty_installation_and_keeps_existing_file(clean_stores, tmp_path):
    backup_path = tmp_path / "engine.backup"
    backup_path.write_text("previous backup")

    with pytest.raises(InvalidInputError, match="is empty"):
        call_command("backup", backup_path)

    assert backup_path.read_text() == "previous backup"


@pytest.mark.parametrize(
    "statement", ["INSERT INTO merchants (business_name, mcc_code) VALUES ('A', '5814')", "CREATE TABLE notes ()"]
)
def test_restore_raises_for_existing_data_without_replace_and_for_invalid_file(clean_stores, statement):
    sql.execute(statement)
    try:
        with pytest.raises(InvalidInputError, match="has data"):
            call_command("restore", __file__)
        with pytest.raises(InvalidInputError, match="not a backup"):
            call_command("restore", __file__, "--replace")
    finally:
        sql.execute("DROP TABLE IF EXISTS notes")
