"""Fixtures for a Python that has only `wellworn-client`. The server runs in the test session that started it."""

import os

import pytest


@pytest.fixture(scope="session")
def url():
    return os.environ["WELLWORN_TEST_URL"]
