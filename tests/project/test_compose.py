import yaml
from django.core.management import get_commands

from tests.support.installation import PROJECT_ROOT


def test_compose_file_uses_existing_commands_and_documented_variables():
    services = yaml.safe_load((PROJECT_ROOT / "compose.yaml").read_text())["services"]
    documentation = (PROJECT_ROOT / "docs/operations.md").read_text()

    for service in (service for service in services.values() if "build" in service):
        assert service.get("command", "serve") in get_commands()
        assert [name for name in service["environment"] if f"`{name}`" not in documentation] == []
