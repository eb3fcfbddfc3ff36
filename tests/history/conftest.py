import pytest

import survreport
from trails import Trial, trial_data


@pytest.fixture
def trial(tmp_path):
    return Trial.start(tmp_path / "trial")


@pytest.fixture(scope="session")
def _two_runs(tmp_path_factory):
    trial = Trial.start(tmp_path_factory.mktemp("trial"))
    survreport.lock(trial.study, out=trial.out)
    trial.write_data(trial_data(until=4)).run()
    trial.write_data(trial_data()).run(formats="html")
    trial.run(if_changed=True)
    return trial


@pytest.fixture
def two_runs(_two_runs, tmp_path):
    """A trail of four entries: a lock, an early look, the whole trial with a report, and a skipped run."""
    return _two_runs.copy_to(tmp_path / "trial")
