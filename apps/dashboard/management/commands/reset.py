import sys
from argparse import ArgumentParser
from typing import Any

from apps.base.commands import NoChecksCommand
from apps.base.exceptions import InvalidInputError
from apps.dashboard.services import delete_business_data


class Command(NoChecksCommand):
    help = "Deletes all business data. Users and API keys are preserved."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--yes", "--noinput", "--no-input", action="store_true", help="do not prompt for confirmation"
        )

    def handle(self, *args: Any, yes: bool, **options: Any) -> None:
        if not yes:
            self.stdout.write(
                "This permanently deletes all business data and its history. Type yes to continue: ", ending=""
            )
            self.stdout.flush()
            if sys.stdin.readline().strip().lower() not in ("yes", "y"):
                raise InvalidInputError("Nothing was deleted.")
        delete_business_data()
        self.stdout.write("The installation is empty.")
