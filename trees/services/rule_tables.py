"""The rule tables of stored trees."""

from trees import storage
from trees.core.rulesets.figures import counts_from_json
from trees.core.rulesets.listing import Listing
from trees.models import Revision

_BYTES_A_RULE = 1_000


def of_tree(revision: Revision) -> Listing:
    def make() -> Listing:
        stored = revision.report.get("validation_counts")
        return Listing.of_tree(storage.content_of(revision), stored and counts_from_json(stored))

    return storage.kept(("rules", revision.file.name), make, lambda found: _BYTES_A_RULE * len(found.keys))
