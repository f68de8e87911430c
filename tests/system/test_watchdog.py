import contextlib
import time

from apps.monitoring.watchdog import HEARTBEAT_TIMEOUT_SECONDS
from tests.support.installation import suspend_process_tree, wait_until

WATCHDOG_PIDS_SQL = "SELECT pid FROM pg_stat_activity WHERE query = 'SELECT' ORDER BY 1"


def test_watchdog_keeps_connections_after_web_process_is_suspended(live_installation):
    initial_pids = wait_until(lambda: live_installation.query(WATCHDOG_PIDS_SQL))
    web_process = live_installation.find_process("web")

    with contextlib.ExitStack() as stack:
        with suspend_process_tree(live_installation.find_process("postgres")):
            time.sleep(0.7)  # Longer than the watchdog's interval, so that a heartbeat query is pending.
            stack.enter_context(suspend_process_tree(web_process))
        time.sleep(HEARTBEAT_TIMEOUT_SECONDS)
    time.sleep(1)

    assert set(initial_pids) <= set(live_installation.query(WATCHDOG_PIDS_SQL))
