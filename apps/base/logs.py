"""Log formatting that omits customer data and secrets."""

import logging
import traceback
from types import TracebackType

type ExceptionInfo = tuple[type[BaseException] | None, BaseException | None, TracebackType | None]


class RedactingFormatter(logging.Formatter):
    """A formatter that omits exception messages and request paths, which can contain rows, ids and passwords."""

    def formatException(self, ei: ExceptionInfo) -> str:
        """Return the traceback, type and SQLSTATE of each exception in the chain, the root cause first."""
        lines: list[str] = []
        visited_ids = set()
        _, error, _ = ei
        while error is not None and id(error) not in visited_ids:
            visited_ids.add(id(error))
            summary = f"{type(error).__module__}.{type(error).__qualname__}"
            if sqlstate := getattr(error, "sqlstate", None):
                summary += f" (SQLSTATE {sqlstate})"
            lines = ["Traceback:\n", *traceback.format_tb(error.__traceback__), f"{summary}\n", *lines]
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "".join(lines).rstrip()

    def format(self, record: logging.LogRecord) -> str:
        """Return the formatted `record`, with the path of a failed request replaced by its route."""
        request = getattr(record, "request", None)
        if record.name == "django.request" and request:
            route = request.resolver_match.route if request.resolver_match else "an unknown path"
            record.msg = "%s for %s %s"
            record.args = (getattr(record, "status_code", ""), request.method, route)
        return super().format(record)
