"""A web server and two workers that share PostgreSQL, Redis and S3, and no disk."""

import subprocess
from contextlib import ExitStack, contextmanager

from tests.remote import ENDLESS, Person, noise
from tests.server import COMMAND, Server, environment, rulewood, wait_for
from tests.services import Redis, new_database, s3


@contextmanager
def worker(variables):
    with subprocess.Popen([*COMMAND, "worker"], env=variables) as process:
        try:
            yield
        finally:
            process.terminate()


def test_workers_share_jobs_and_a_backup_moves_it_all_to_one_machine(tmp_path, postgresql):
    rows, backup = noise(), tmp_path / "backup.zip"
    with ExitStack() as stack:
        shared, in_bucket = stack.enter_context(s3())
        shared |= {"REDIS_URL": stack.enter_context(Redis(tmp_path)).url}
        shared |= {"DATABASE_URL": new_database(postgresql, "cluster")}
        server = stack.enter_context(Server(tmp_path, workers=0, **shared))
        for name in ("one", "two"):
            stack.enter_context(worker(environment(tmp_path / name, **shared)))
        person = Person(server.url).sign_up(server.setup_url)
        table = person.upload(rows)
        # A worker does one job at a time, so both are at work here.
        both = [person.midway(person.fit(table, **ENDLESS)) for _ in range(2)]
        assert [person.post(f"/jobs/{both[0]}/cancel")["state"], person.get(f"/jobs/{both[1]}")["state"]] == [
            "cancelled",
            "running",
        ]
        model = person.fitted(table, params={"max_depth": 3})
        person.post(f"/jobs/{both[1]}/cancel")
        scores = person.scored(model, rows)
        wait_for(lambda: not any("/uploads/" in name for name in in_bucket()))  # removed once the job is done
        folders = {name.split("/")[1] for name in in_bucket()} - {"databases"}  # a sweep may have left that
        assert folders == {"originals", "tables", "models", "results"}
        assert {path.name for path in tmp_path.glob("*/*")} == {"secret_key", "fetched", "reserve"}
        assert rulewood(server.environment, "backup", backup).returncode == 0
    (tmp_path / "alone").mkdir()
    alone = Server(tmp_path / "alone", workers=1)
    assert rulewood(alone.environment, "restore", backup).returncode == 0
    with alone:
        assert Person(alone.url, person.token).scored(model, rows) == scores
