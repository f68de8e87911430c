"""Block a process at a named failpoint, so that a test can kill it exactly there.

A test enables a failpoint by creating a file. The process that reaches it renames the file, writes its PID to it, and
waits until the file is deleted.
"""

import contextlib
import functools
import os
import threading
import time

from django.apps import AppConfig


def wait_at_failpoint(failpoint):
    from django.conf import settings

    enabled_path = settings.DATA_DIRECTORY.root / f"failpoint {failpoint}"
    triggered_path = settings.DATA_DIRECTORY.root / "failpoint-triggered"
    with contextlib.suppress(FileNotFoundError):
        enabled_path.rename(triggered_path)
        triggered_path.write_text(str(os.getpid()))
        while triggered_path.exists():
            time.sleep(0.01)


def install_failpoint(owner, name, *, before=None, after=None):
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*args, **kwargs):
        if before:
            wait_at_failpoint(before)
        result = original(*args, **kwargs)
        if after:
            wait_at_failpoint(after)
        return result

    setattr(owner, name, wrapper)


class FailpointsConfig(AppConfig):
    name = "tests.system.faults"

    def ready(self):
        from apps.evaluation import direct_keys
        from apps.loader import jobs
        from apps.loader.merging import checkpoints
        from apps.rewards import locking, services
        from apps.rewards.batch_size import INITIAL_BATCH_SIZE
        from apps.runs.progress import Progress

        original_run_step = Progress.run_step

        @contextlib.contextmanager
        def run_step(self, name):
            with original_run_step(self, name) as step:
                yield step
                wait_at_failpoint(f"step {name}")

        Progress.run_step = run_step
        install_failpoint(direct_keys, "check_redis_capacity", before="load merged")
        install_failpoint(jobs, "_publish_load", before="load committed")
        install_failpoint(direct_keys, "refresh_direct_keys", before="load published")
        install_failpoint(services, "load_batch", before="purchase received", after="purchase locked")
        install_failpoint(services, "save_batch", after="purchase written")
        install_failpoint(services, "commit_transactions", after="purchase published")

        original_save_checkpoint = checkpoints.save_checkpoint

        def save_checkpoint(run, checkpoint):
            original_save_checkpoint(run, checkpoint)
            if checkpoint.position > INITIAL_BATCH_SIZE:
                wait_at_failpoint("later batch written")

        checkpoints.save_checkpoint = save_checkpoint

        original_publish = locking.publish_after_commit

        def publish_after_commit():
            if threading.current_thread().name.startswith("purchases"):
                wait_at_failpoint("purchase committed")
            original_publish()

        locking.publish_after_commit = publish_after_commit
