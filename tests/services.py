"""Redis and an S3-compatible server of the tests' own, on loopback."""

import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
import redis

from tests.databases import program
from tests.server import wait_for


class Redis:
    """It keeps nothing, so a restart loses every message."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.folder = f"redis://127.0.0.1:{self.port}/0", folder

    def __enter__(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        # Debian's is a link to a program that goes by the name it is called with.
        self.process = subprocess.Popen(
            ["redis-server", *command[1:]], executable=command[0], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_for(self._answers)
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None
        with suppress(redis.ConnectionError), redis.from_url(self.url) as client:
            return client.ping()


@contextmanager
def s3():
    """Gives the settings that use it, and a function that lists its files."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    boto3 = pytest.importorskip("boto3")
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    variables = {
        "RULEWOOD_S3_BUCKET": "rulewood",
        "RULEWOOD_S3_ENDPOINT": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            session = boto3.Session(aws_access_key_id="dummy", aws_secret_access_key="dummy")
            bucket = session.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="rulewood")
            bucket.objects.all().delete()  # moto's servers in one process share their files
        yield variables, lambda: [one.key for one in bucket.objects.all()]
    finally:
        server.stop()


def new_database(postgresql, name):
    """The URL of an empty database on the `postgresql` fixture's server."""
    postgresql.connection.execute(f"CREATE DATABASE {name}")
    return f"postgres://tester@/{name}?host={postgresql.connection.info.host}"
