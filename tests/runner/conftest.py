import pytest

from trails import Trial


@pytest.fixture
def trial(tmp_path):
    return Trial.start(tmp_path / "trial")
