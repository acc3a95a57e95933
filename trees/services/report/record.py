"""Who made a revision, and who published which."""

from trees.core.base.i18n import _
from trees.core.report.dossier import Act, Record
from trees.models import Revision, User

_LATEST = 10


def record_of(revision: Revision) -> Record:
    model = revision.model
    latest = model.revisions.filter(number__lte=revision.number).select_related("created_by").defer("report")
    edits = [Act(one.number, _name(one.created_by), one.created_at, one.summary) for one in latest[:_LATEST]]
    published = (_publishing(own) or Act(own.number, "", None)) if (own := model.published) else None
    return Record(edits, published, None if model.published == revision else _publishing(revision))


def _publishing(revision: Revision) -> Act | None:
    change = revision.model.changes.filter(published=revision.number).first()
    return Act(revision.number, _name(change.user), change.created_at) if change else None


def _name(user: User | None) -> str:
    return str(user) if user else _("Someone")
