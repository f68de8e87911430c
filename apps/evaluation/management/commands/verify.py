from argparse import ArgumentParser

from apps.base.commands import NoChecksCommand, show_spinner
from apps.base.exceptions import InvalidInputError
from apps.evaluation import verification
from apps.rewards.verification import verify_money


class Command(NoChecksCommand):
    help = "Compares Redis with PostgreSQL and the money with the ledger, and exits with 0 when they agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repair", action="store_true", help="rebuild Redis if it differs; money is never changed")

    def handle(self, *args: str, repair: bool, **options: object) -> None:
        is_cache_consistent = self.verify_and_report_cache()
        if not is_cache_consistent and repair:
            with show_spinner("Rebuilding Redis"):
                verification.rebuild_cache()
            self.stdout.write("Rebuilt Redis.")
            is_cache_consistent = self.verify_and_report_cache()
        errors = []
        if is_cache_consistent:
            self.stdout.write("Redis agrees with PostgreSQL.")
        else:
            hint = "" if repair else " `offerengine verify --repair` rebuilds it."
            errors.append(f"Redis differs from PostgreSQL.{hint}")
        if self.verify_and_report_money():
            self.stdout.write("The money agrees with the ledger.")
        else:
            errors.append("The money differs from the ledger. `--repair` does not change money.")
        if errors:
            raise InvalidInputError(" ".join(errors))

    def verify_and_report_cache(self) -> bool:
        """Print one line per type of key, and return whether all keys match PostgreSQL."""
        with show_spinner("Comparing"):
            results = verification.verify_cache()
        for result in results:
            keys = result.mismatched_keys
            summary = f"{len(keys):,} differ, such as {keys[0]!r}" if keys else "all agree"
            self.stdout.write(f"{result.label}: {result.checked_count:,} checked, {summary}")
        return not any(result.mismatched_keys for result in results)

    def verify_and_report_money(self) -> bool:
        """Print one line per check and one per example of a difference, and return whether every check passes."""
        with show_spinner("Replaying purchases"):
            checks = verify_money()
        for check in checks:
            summary = f"{check.difference_count:,} differ, such as:" if check.difference_count else "all agree"
            self.stdout.write(f"{check.label}: {check.checked_count:,} checked, {summary}")
            for example in check.examples:
                self.stdout.write(f"  {example}")
        return not any(check.difference_count for check in checks)
