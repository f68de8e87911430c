from typing import Any

from apps.base.commands import NoChecksCommand
from offerengine.embedded.services import Services


class Command(NoChecksCommand):
    help = "Stops the embedded services. No data is deleted."

    def handle(self, *args: Any, **options: Any) -> None:
        services = Services.from_settings()
        with services.lock():
            self.stdout.write("Stopped." if services.stop() else "Nothing is running.")
