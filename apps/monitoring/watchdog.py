"""Detect an unresponsive PostgreSQL. It closes no connection, so requests would wait for it indefinitely."""

import contextlib
import os
import selectors
import socket
import threading

import psutil
import psycopg
from django.db import connection

# The heartbeat query reads nothing and takes no lock, so neither a load nor a slow report can cause a timeout.
HEARTBEAT_TIMEOUT_SECONDS = 3

postgres_unresponsive = threading.Event()


def watch_postgres() -> None:
    """Send a heartbeat query, and set or clear `postgres_unresponsive`. Raise `OperationalError` on a timeout."""
    connection.ensure_connection()
    pgconn = connection.connection.pgconn
    with _duplicate_socket(pgconn.socket) as client_socket, selectors.DefaultSelector() as selector:
        server_address = client_socket.getpeername()
        selector.register(client_socket, selectors.EVENT_READ)
        pgconn.send_query(b"SELECT")
        # A select() whose timeout expires while this process is suspended returns without polling, so poll again.
        if not (selector.select(HEARTBEAT_TIMEOUT_SECONDS) or selector.select(0.1)):
            postgres_unresponsive.set()
            _shut_down_connections(server_address)
            raise psycopg.OperationalError
    while pgconn.get_result():
        postgres_unresponsive.clear()


def _shut_down_connections(server_address: object) -> None:
    """Shut down this process's sockets to `server_address`, so that calls blocked on them fail in every thread."""
    for open_connection in psutil.Process().net_connections("all"):
        with contextlib.suppress(OSError), _duplicate_socket(open_connection.fd) as client_socket:
            if client_socket.getpeername() == server_address:
                client_socket.shutdown(socket.SHUT_RDWR)


def _duplicate_socket(file_descriptor: int) -> socket.socket:
    return socket.socket(fileno=os.dup(file_descriptor))
