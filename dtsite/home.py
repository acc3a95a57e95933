"""The folder that holds the data, and the secret that is kept in it."""

import os
import secrets
from pathlib import Path

import platformdirs


def folder() -> Path:
    named = os.environ.get("RULEWOOD_HOME")
    return Path(named).expanduser().resolve() if named else platformdirs.user_data_path("rulewood", False)


def secret() -> str:
    """Empty until `prepare` has run; commands that work on files alone never need it."""
    path = folder() / "secret_key"
    return path.read_text().strip() if path.exists() else ""


def prepare() -> None:
    """Make the folder and the secret. From here on, only the owner can read what this process writes."""
    os.umask(0o077)
    os.environ["RULEWOOD_HOME"] = str(folder())  # in full, for workers that start in another folder
    folder().mkdir(0o700, parents=True, exist_ok=True)  # Windows heeds this mode, and not the mask
    if not secret():
        (folder() / "secret_key").write_text(secrets.token_urlsafe(50))
