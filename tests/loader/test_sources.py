import pytest

from apps.runs.models import Run
from tests.support.data import MERCHANTS_CSV


@pytest.fixture
def external_file(tmp_path):
    """Return the path of a merchants file outside the import directory."""
    path = tmp_path / "merchants.csv"
    path.write_text(MERCHANTS_CSV)
    return path


@pytest.fixture
def import_subdirectory(settings, tmp_path):
    directory = settings.IMPORT_DIRECTORY / tmp_path.name
    directory.mkdir(parents=True)
    return directory


def test_local_files_returns_400_for_path_outside_import_directory(
    api_client, settings, external_file, import_subdirectory
):
    (import_subdirectory / "link.csv").symlink_to(external_file)
    (import_subdirectory / "linked").symlink_to(external_file.parent)
    paths = [
        external_file,
        import_subdirectory / "link.csv",
        import_subdirectory / "linked/merchants.csv",
        "../secret-key",
        f"{settings.IMPORT_DIRECTORY}-x/a",
    ]

    for path in paths:
        error = api_client.post("ingest/local-files", {"merchantFilePath": str(path)}, 400)
        assert error["code"] == "outside_import_folder", path
    assert not Run.objects.exists()


def test_local_files_returns_400_for_missing_file(api_client, import_subdirectory):
    for path in ["missing.csv", import_subdirectory, "x" * 300]:
        error = api_client.post("ingest/local-files", {"merchantFilePath": str(path)}, 400)
        assert error["code"] == "no_such_file", path
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ({}, "Give at least one file"),
        ({"merchantFilePath": "a\0b"}, "merchantFilePath: Null characters are not allowed"),
        ({"merchants": "a"}, "merchants: This field is unknown"),
        ({"merchantFilePath": "a", "encoding": "rot13"}, 'encoding: "rot13" is not known'),
    ],
)
def test_local_files_returns_400_for_invalid_body(api_client, body, expected_message):
    error = api_client.post("ingest/local-files", body, 400)

    assert expected_message in error["message"]
    assert not Run.objects.exists()


def test_load_fails_if_symlink_replaces_queued_file(api_client, run_queued_jobs, external_file, import_subdirectory):
    path = import_subdirectory / "replaced.csv"
    path.write_text(MERCHANTS_CSV)
    accepted = api_client.post("ingest/local-files", {"merchantFilePath": f"{path.parent.name}/{path.name}"}, 202)
    path.unlink()
    path.symlink_to(external_file)

    run_queued_jobs()

    assert "outside the import directory" in api_client.get(accepted["statusUrl"])["message"]
