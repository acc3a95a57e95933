"""Tests with real processes. Each waits for what it needs to see, and none for a set time."""

from tests.databases import postgresql  # noqa: F401
