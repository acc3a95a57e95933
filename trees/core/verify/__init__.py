"""Proof that the exports agree with the app: they are run, and every row is compared."""

from trees.core.verify.cases import made_up_rows
from trees.core.verify.report import Check, Difference, Report, verify

__all__ = ["Check", "Difference", "Report", "made_up_rows", "verify"]
