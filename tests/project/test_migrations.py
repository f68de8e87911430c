from django.core.management import call_command


def test_makemigrations_detects_no_changes(running_stores):
    call_command("makemigrations", check=True, dry_run=True)


def test_system_check_reports_no_warnings(running_stores):
    call_command("check", fail_level="WARNING", databases=["default"])
