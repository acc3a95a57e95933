from trees.models.jobs import Job, Worker
from trees.models.library import Dataset, Revision, SavedModel, Snapshot
from trees.models.teams import Membership, Role, Team, User

__all__ = [
    "Dataset",
    "Job",
    "Membership",
    "Revision",
    "Role",
    "SavedModel",
    "Snapshot",
    "Team",
    "User",
    "Worker",
]
