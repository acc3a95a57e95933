"""The manual against the product."""

import re
import subprocess

from tests.databases import program
from tests.datasets import ROOT
from tests.remote import Person
from tests.server import Server


def test_every_setting_is_documented_and_no_other():
    sources = [path.read_text() for folder in ("dtsite", "trees") for path in (ROOT / folder).rglob("*.py")]
    read = r'(?:\benv(?:\.\w+)?|environ\.get|getenv)\(\s*"([A-Z][A-Z_0-9]+)"|"(RULEWOOD_[A-Z_0-9]+)"'
    used = {"".join(names) for source in sources for names in re.findall(read, source)}
    assert used == set(
        re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    )


def test_the_api_example_runs(tmp_path):
    program("curl"), program("jq")
    script = (ROOT / "docs" / "api.md").read_text().split("```sh")[1].split("```")[0]
    with Server(tmp_path, workers=1) as server:
        token = Person(server.url).sign_up(server.setup_url).token
        variables = server.environment | {"RULEWOOD": server.url, "TOKEN": token, "no_proxy": "127.0.0.1"}
        command = ["bash", "-eo", "pipefail", "-c", script]
        ran = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    for said in ("Outlook = Sunny and Humidity = High -> No", "SELECT", '"prediction": "No"', ",rule_id\n"):
        assert said in ran.stdout
