import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from redis import Sentinel
from redis.connection import parse_url

from apps.base.commands import NoChecksCommand
from apps.base.redis_config import parse_sentinel_url
from offerengine.embedded.binaries import find_binary


class Command(NoChecksCommand):
    help = "Runs redis-cli on the offer cache. Arguments after -- are passed to redis-cli."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("arguments", nargs="*")

    def handle(self, *args: Any, arguments: list[str], **options: Any) -> None:
        if sentinel_config := parse_sentinel_url(settings.CACHE_URL):
            sentinel = Sentinel(sentinel_config.addresses, sentinel_kwargs=sentinel_config.build_options())
            host, port = sentinel.discover_master(sentinel_config.master)
            credentials = {name: value for name, value in sentinel_config.credentials.items() if value}
            address = {"host": host, "port": port, "db": sentinel_config.database} | credentials
        else:
            address = parse_url(settings.CACHE_URL)
        flags = {"path": "-s", "host": "-h", "port": "-p", "db": "-n", "username": "--user"}
        command = [find_binary("redis-cli"), "-e"]
        for name, flag in flags.items():
            if name in address:
                command += [flag, str(address[name])]
        if settings.CACHE_URL.startswith("rediss:"):
            command.append("--tls")
        if "password" in address:
            os.environ["REDISCLI_AUTH"] = str(address["password"])
        os.execv(command[0], [*command, *arguments])
