import json
import os
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.apps import apps

from tests.datasets import ROOT
from tests.fixtures import FOLDERS, SCHEMAS, answers
from tests.remote import Person, noise
from tests.server import PASSWORD, Server, environment, rulewood
from tests.services import new_database, s3


def test_backup_wipe_and_restore(tmp_path):
    rows, backup = noise(2_000), tmp_path / "backup.zip"
    with Server(tmp_path, workers=1) as server:
        person = Person(server.url).sign_up(server.setup_url)
        table = person.upload(rows)
        model = person.fitted(table)
        before = person.scored(model, rows), person.get(f"/models/{model}")
        assert rulewood(server.environment, "backup", backup).returncode == 0
    assert backup.stat().st_mode & 0o077 == 0 or os.name == "nt"
    assert "exists" in rulewood(server.environment, "backup", backup).stderr
    assert "has accounts" in rulewood(server.environment, "restore", backup).stderr
    shutil.rmtree(server.home)
    assert rulewood(server.environment, "restore", backup).returncode == 0
    with server:
        assert (person.scored(model, rows), person.get(f"/models/{model}")) == before
        assert person.scored(person.fitted(table), rows) == before[0]


def test_a_damaged_backup_restores_nothing(tmp_path):
    variables, whole, damaged = (
        environment(tmp_path / "home"),
        FOLDERS[0] / "home.zip",
        tmp_path / "damaged.zip",
    )
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(damaged, "w") as copy:
        for name in source.namelist()[:-1]:
            copy.writestr(name, source.read(name))
    assert "Nothing was restored. The backup lacks" in rulewood(variables, "restore", damaged).stderr
    assert not [path for path in (tmp_path / "home" / "files").rglob("*") if path.is_file()]
    assert rulewood(variables, "restore", whole).returncode == 0


def check_everything_opens(server, folder):
    """The team can sign in, open every page of every model, and get the answers of old."""
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    person = Person(server.url, expected["token"])
    assert "/teams/" in person.submit(f"{server.url}/login/", username="first", password=PASSWORD).url
    team = person.get("/teams")["items"][0]["id"]
    models = person.get(f"/teams/{team}/models")["items"]
    assert {model["kind"] for model in models} == expected["results"].keys()
    for model in models:
        scores = person.post(f"/models/{model['id']}/revisions/published/score", rows=expected["rows"])
        assert scores["results"] == answers(expected["results"][model["kind"]])
        about = person.session.get(f"{server.url}/library/{model['id']}/").text
        for tab in re.findall(r'href="([^"]+)"', about.split('class="tabs"')[1].split("</nav>")[0]):
            assert person.session.get(server.url + tab).status_code == 200, tab
    assert person.session.get(f"{server.url}/tables/{models[0]['table']}/").status_code == 200
    assert person.submit(f"{server.url}/teams/new/", name="Later").ok  # new rows find free ids
    if folder in SCHEMAS:
        check_the_rest_opens(person, team, next(model for model in models if model["kind"] == "tree"))


def check_the_rest_opens(person, team, tree):
    """What `make.add_the_rest` added, and words in the reader's language."""
    assert [one["rows"] for one in person.get(f"/tables/{tree['table']}/versions")] == [300, 600]
    [batch] = person.get(f"/models/{tree['id']}/revisions/published/monitor/batches")["items"]
    assert batch["name"] == "2025.csv"
    assert "2025.csv" in person.session.get(f"{person.url}/models/{tree['id']}/monitor/").text
    [guide] = person.get(f"/teams/{team}/guides")["items"]
    assert person.get(f"/tables/{tree['table']}/guides/{guide['id']}")
    assert tree["name"] == "CART tree for outcome"
    about = person.session.get(f"{person.url}/library/{tree['id']}/", headers={"Accept-Language": "zh"}).text
    assert "outcome 的 CART 决策树" in about


def test_the_latest_schema_has_a_row_in_every_table(tmp_path):
    assert SCHEMAS[-1].name == "schema-" + max(ROOT.glob("trees/migrations/0*.py")).name[:4]
    with zipfile.ZipFile(SCHEMAS[-1] / "home.zip") as archive:
        path = archive.extract("rulewood.sqlite3", tmp_path)
    with closing(sqlite3.connect(path)) as database:
        tables = [kind._meta.db_table for kind in apps.get_app_config("trees").get_models()]
        empty = [name for name in tables if not database.execute(f"SELECT 1 FROM {name}").fetchone()]
    assert empty == ["trees_worker"]  # which no backup holds


@pytest.mark.parametrize("folder", [*FOLDERS, *SCHEMAS], ids=lambda folder: folder.name)
def test_an_old_data_folder_opens(tmp_path, folder):
    shutil.unpack_archive(folder / "home.zip", tmp_path / "home")
    with Server(tmp_path, workers=0) as server:
        check_everything_opens(server, folder)


@pytest.mark.parametrize("folder", [*FOLDERS, *SCHEMAS], ids=lambda folder: folder.name)
def test_an_old_backup_restores_to_postgresql_and_s3(tmp_path, folder, postgresql):
    with s3() as (variables, _):
        database = new_database(postgresql, folder.name.replace("-", "_"))
        server = Server(tmp_path, workers=0, DATABASE_URL=database, **variables)
        restored = rulewood(server.environment, "restore", folder / "home.zip")
        assert restored.returncode == 0, restored.stderr
        with server:
            check_everything_opens(server, folder)
