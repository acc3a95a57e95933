"""The manual against the product."""

import json
import re
import shlex
import subprocess
from contextlib import ExitStack

import pytest

from tests import manual
from tests.databases import program
from tests.datasets import ROOT
from tests.remote import Person
from tests.server import COMMAND, Server, environment
from trees.core.data.formula import parse
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import load_model
from trees.core.ingest import read_table
from trees.samples import SAMPLES

# Every other block is run. Each is known by its first line.
NOT_RUN = {
    "uv tool install --python 3.13 .": "It installs and serves. .ci/installs does both",
    "export RULEWOOD_URL=https://rulewood.example.com": "It serves for ever. test_serve.py uses its settings",
    "location / {": "It is nginx's. test_serve.py sends the same headers",
    "export DATABASE_URL=postgres://rulewood:PASSWORD@db.example.com/rulewood": "test_cluster.py does so",
    "rulewood backup rulewood.zip": "It takes two installations, which test_backup.py has",
    'echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env': "CI has no Docker, as the page says",
}


def each(pages):
    return pytest.mark.parametrize("document", pages, ids=manual.name_of)


def examples(document):
    return [block for block in manual.blocks(document) if block.opening not in NOT_RUN]


class Reader:
    """Follows a page's examples in order, in an empty folder. There is a method for each language."""

    def __init__(self, folder, variables):
        self.folder, self.variables, self.names, self.printed = folder, variables, {}, ""
        self.table = read_table(SAMPLES["applications"].path).table

    def sh(self, code):
        """A block has the functions and variables of those before it, as in one terminal."""
        kept = "{ declare -f; declare -p shell $(compgen -v | grep '^[a-z]'); } > $shell"
        script = f"""rulewood() {{ {shlex.join(COMMAND)} "$@"; }}
            shell=$PWD/.shell; touch $shell; . $shell\n{code}\n{kept}"""
        command = ["bash", "-eo", "pipefail", "-c", script]
        ran = subprocess.run(
            command, cwd=self.folder, env=self.variables, capture_output=True, text=True, timeout=900
        )
        assert ran.returncode == 0, f"{code}\n{ran.stderr}"
        self.printed += ran.stdout + ran.stderr

    def python(self, code):
        exec(code, self.names)

    def text(self, code):
        """What the commands above it printed."""
        assert [line for line in code.splitlines() if line.strip(" …") not in self.printed] == []

    def sql(self, code):
        """Formulas on the sample, one a line."""
        assert [parse(line, self.table).doubts for line in code.splitlines()] == [()] * code.count("\n")

    def json(self, code):
        """A model file, or roles for the sample."""
        if "format" in (given := json.loads(code)):
            load_model(code)
        else:
            select(self.table, Roles.of(**{"target": "bad"} | given))


# A translation has the blocks of its English page.
@each([document for document in manual.PAGES if examples(document) and not manual.is_chinese(document)])
def test_the_examples_run(document, tmp_path, monkeypatch):
    (folder := tmp_path / "reader").mkdir()
    monkeypatch.chdir(folder)
    variables = environment(tmp_path / "home")
    with ExitStack() as running:
        if any("$TOKEN" in block.code for block in examples(document)):
            program("curl"), program("jq")
            server = running.enter_context(Server(tmp_path, workers=1))
            token = Person(server.url).sign_up(server.setup_url).token
            variables |= {"RULEWOOD": server.url, "TOKEN": token, "no_proxy": "127.0.0.1"}
        reader = Reader(folder, variables)
        for block in examples(document):
            assert hasattr(reader, block.language), f"Run it, or explain it in NOT_RUN:\n{block.code}"
            getattr(reader, block.language)(block.code)


def test_what_is_not_run_is_still_in_the_manual():
    assert NOT_RUN.keys() <= {block.opening for document in manual.PAGES for block in manual.blocks(document)}


@each(manual.PAGES)
def test_links_lead_to_a_file_and_a_heading(document):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in manual.links(document)
        if not path.exists() or (anchor and anchor not in manual.anchors(path))
    ]
    assert broken == []


def test_every_page_can_be_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            waiting += [target for target, _ in manual.links(path)] if path in manual.PAGES else []
    assert set(manual.PAGES) - reached == set()


@each(manual.PAGES)
def test_a_name_in_bold_is_on_the_screen(document):
    on_screen = {pair[manual.is_chinese(document)] for pair in manual.wordings()}
    assert manual.names(document) - on_screen == set()


def test_every_setting_is_documented_and_no_other():
    sources = [path.read_text() for folder in ("dtsite", "trees") for path in (ROOT / folder).rglob("*.py")]
    read = r'(?:\benv(?:\.\w+)?|os\.environ\.get|getenv)\(\s*"([A-Z][A-Z_0-9]+)"|"(RULEWOOD_[A-Z_0-9]+)"'
    used = {"".join(names) for source in sources for names in re.findall(read, source)}
    assert used == set(
        re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    )
