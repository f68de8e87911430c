import contextlib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import call_command
from redis import RedisError

from apps.base import sql
from apps.base.commands import NoChecksCommand, show_spinner
from apps.base.exceptions import InvalidInputError
from apps.evaluation import verification
from offerengine.embedded.backups import has_data, restore_backup


class Command(NoChecksCommand):
    help = "Replaces all data, users and API keys with those of a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="restore even if this installation has data")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        if not replace and has_data():
            raise InvalidInputError(
                "This installation has data. Restore into a new OFFERENGINE_HOME, or pass --replace to overwrite it."
            )
        with show_spinner("Restoring"):
            restore_backup(file)
            call_command("migrate", verbosity=0)
            sql.execute("ANALYZE")
            with contextlib.suppress(RedisError):
                verification.rebuild_cache()
        self.stdout.write("Restored.")
