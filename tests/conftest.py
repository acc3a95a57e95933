import os

import pytest

from tests import datasets


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every service, so there a skip is a failure, unless it is for the reference tables."""
    report = yield
    excused = hasattr(report, "wasxfail") or (
        not datasets.SHARED.exists() and "../shared" in str(report.longrepr)
    )
    if report.skipped and os.environ.get("TEST_NO_SKIPS") and not excused:
        report.outcome, report.longrepr = "failed", f"Skipped, which CI does not allow: {report.longrepr}"
    return report
