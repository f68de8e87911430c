"""The `offerengine` command: Django's management utility, which first starts the embedded stores if necessary."""

import os
import sys

import django
from django.core.management import call_command, execute_from_command_line, get_commands

from apps.base.exceptions import translate_exception

COMMANDS_WITHOUT_STORES = {"up", "down", "collectstatic", "diffsettings", "findstatic", "startapp"}
COMMANDS_WITHOUT_AUTO_MIGRATE = {"backup", "restore", "migrate", "makemigrations", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "offerengine.settings")
    arguments = sys.argv[1:]
    command_arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        django.setup()
        if command_arguments and not {"-h", "--help"} & set(command_arguments):
            prepare_stores(command_arguments[0])
        execute_from_command_line(["offerengine", *arguments])
    except Exception as error:
        application_error = translate_exception(error)
        if application_error is None or "--traceback" in command_arguments:
            raise
        sys.exit(f"Error: {application_error.message}")
    except KeyboardInterrupt:
        sys.exit("Interrupted.")


def prepare_stores(command: str) -> None:
    """Start and migrate the embedded stores if `command` needs them and they are not running."""
    from offerengine.embedded.services import Services

    if command in COMMANDS_WITHOUT_STORES or command not in get_commands():
        return
    services = Services.from_settings()
    if not services.stores:
        return
    with services.lock():
        if services.start_stores():
            root = services.data_directory.root
            print(f"Started the embedded stores in {root}. `offerengine down` stops them.", file=sys.stderr)
            if "postgres" in services.stores and command not in COMMANDS_WITHOUT_AUTO_MIGRATE:
                call_command("migrate", verbosity=0)


if __name__ == "__main__":
    main()
