"""Suites that the tests of reports share."""
