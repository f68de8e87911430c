from argparse import ArgumentParser

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from apps.access.choices import Scope
from apps.access.services import create_key
from apps.base.commands import NoChecksCommand


class Command(NoChecksCommand):
    help = "Prints a new API key. It is stored hashed and cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name of the client that will use the key")
        parser.add_argument("--scopes", default=",".join(Scope.values), help="default: %(default)s")

    def handle(self, *args: object, name: str, scopes: str, **options: object) -> None:
        requested_scopes = scopes.lower().replace(",", " ").split()
        if not requested_scopes or not set(requested_scopes) <= set(Scope.values):
            raise CommandError(f"--scopes takes one or more of {', '.join(Scope.values)}.")
        try:
            self.stdout.write(create_key(name, requested_scopes))
        except ValidationError as error:
            raise CommandError(f"name: {' '.join(error.messages)}") from None
