import logging

import django_rq
import redis

from apps.base.logs import RedactingFormatter
from apps.runs.services import execute_run, get_queue


def test_maintain_heartbeats_ignores_redis_error(clean_stores, monkeypatch, tmp_path):
    worker = django_rq.get_worker()
    job = get_queue().enqueue(execute_run, "unknown run")
    execution = worker.prepare_execution(job)
    monkeypatch.setattr(worker, "connection", redis.Redis.from_url(f"unix://{tmp_path}/missing.sock"))

    worker.maintain_heartbeats(job, execution)


def test_handle_exception_logs_exception_type_without_message(clean_stores, caplog):
    job = get_queue().enqueue(execute_run, "unknown run")

    django_rq.get_worker().handle_exception(job, ValueError, ValueError("ann@example.com"), None)

    [record] = [record for record in caplog.records if record.levelno == logging.ERROR]
    record.exc_text = None
    log_text = RedactingFormatter().format(record)
    assert "ValueError" in log_text
    assert "ann@example.com" not in log_text
