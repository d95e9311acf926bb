"""A release's programs prove nothing if they are edited to follow a change."""

import hashlib
from pathlib import Path

import pytest

DIGESTS = {"0.1": "3b363c32f1fd8e4e"}


@pytest.mark.parametrize("release", DIGESTS)
def test_the_programs_of_a_release_are_as_they_were(release):
    files = sorted(path for path in (Path(__file__).parent / release).rglob("*.*") if path.suffix != ".pyc")
    assert hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16] == DIGESTS[release]
