from typing import Any

from django.core.management.commands import dbshell
from django.db import connections

from offerengine.embedded.binaries import find_binary


class Command(dbshell.Command):
    help = "Runs psql on the database. Arguments after -- are passed to psql."

    def handle(self, **options: Any) -> None:
        type(connections[options["database"]].client).executable_name = find_binary("psql")
        super().handle(**options)
