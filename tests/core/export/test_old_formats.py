import json

import pytest

from tests.fixtures import FOLDERS
from trees.core.export import load_model
from trees.core.ingest.rows import read_rows
from trees.core.models.files.parts import FORMAT
from trees.core.scoring import score


def test_every_format_has_its_fixtures():
    assert {folder.name for folder in FOLDERS} == {f"format-{number}" for number in range(1, FORMAT + 1)}


@pytest.mark.parametrize("kind", ["tree", "bins", "rules"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_an_old_model_file_gives_its_old_answers(folder, kind):
    expected = json.loads((folder / "expected.json").read_bytes())
    model = load_model((folder / f"{kind}.json").read_bytes())
    rows = read_rows(expected["rows"], model.used_features).table
    assert score(model, rows).results.to_pylist() == expected["results"][kind]
