-- Terminate the session that holds an advisory lock, and wait up to one second for it to exit.
SELECT pg_terminate_backend(pid, 1000) FROM pg_locks
WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = %s
