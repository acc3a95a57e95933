import json

import pytest

from tests.fixtures import FOLDERS, answers
from trees.core.export import load_model
from trees.core.ingest.rows import read_rows
from trees.core.models.files.parts import FORMAT
from trees.core.models.kinds import KINDS
from trees.core.scoring import score

MODELS = [(folder, kind) for folder in FOLDERS for kind in KINDS if (folder / f"{kind}.json").exists()]


def test_every_format_has_its_fixtures():
    assert {folder.name for folder in FOLDERS} == {f"format-{number}" for number in range(1, FORMAT + 1)}
    assert {kind for folder, kind in MODELS if folder == FOLDERS[-1]} == {*KINDS}


@pytest.mark.parametrize(("folder", "kind"), MODELS, ids=lambda part: getattr(part, "name", part))
def test_an_old_model_file_gives_its_old_answers(folder, kind):
    expected = json.loads((folder / "expected.json").read_bytes())
    model = load_model((folder / f"{kind}.json").read_bytes())
    rows = read_rows(expected["rows"], model.used_features).table
    assert score(model, rows).results.to_pylist() == answers(expected["results"][kind])
