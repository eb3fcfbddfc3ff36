import subprocess

import pytest

import survreport
from survreport import InputError
from trails import call, make_key, needs

pytestmark = needs("ssh-keygen")


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path / "key")


def allow(key):
    signers = key.with_suffix(".allowed")
    signers.write_text(f"statistician@example.org {key.with_suffix('.pub').read_text()}")
    return signers


def test_a_signature_is_verified_with_its_meaning_and_its_signer(two_runs, key, capsys):
    assert call(capsys, "sign", two_runs.runs[0], "--key", key, "--meaning", "approval")[0] == 0
    status, output, _ = call(capsys, "verify", two_runs.out, "--allowed-signers", allow(key))
    assert status == 0
    assert f"{two_runs.runs[0].name}: approval, by statistician@example.org" in output


def test_openssh_alone_checks_a_signature(two_runs, key):
    signature = survreport.sign(two_runs.out, key=key, meaning="review")
    check = ["ssh-keygen", "-Y", "verify", "-n", "survreport", "-I", "statistician@example.org", "-f", allow(key)]
    subprocess.run([*check, "-s", signature], input=signature.with_suffix("").read_bytes(), check=True)


def test_a_key_that_is_not_allowed_fails(two_runs, key, tmp_path):
    survreport.sign(two_runs.out, key=make_key(tmp_path / "other"), meaning="author")
    assert "was not checked" in survreport.verify(two_runs.out).left_out[0]
    assert "does not allow" in survreport.verify(two_runs.out, allowed_signers=allow(key)).faults[0]


def test_a_signature_fits_no_other_meaning(two_runs, key):
    survreport.sign(two_runs.out, key=key, meaning="review")
    log = two_runs.out / "audit.jsonl"
    log.write_text(log.read_text().replace('"review"', '"approval"'))
    assert "the signature does not fit" in two_runs.faults[-1]


def test_an_altered_run_cannot_be_signed(two_runs, key):
    (two_runs.runs[-1] / "report.html").write_text("better")
    with pytest.raises(InputError, match=r"report\.html was changed"):
        survreport.sign(two_runs.out, key=key, meaning="author")


@pytest.mark.parametrize(("file", "meaning"), [("key", "blessing"), ("absent", "author")])
def test_a_faulty_call_signs_nothing(two_runs, key, file, meaning, capsys):
    assert call(capsys, "sign", two_runs.out, "--key", key.with_name(file), "--meaning", meaning)[0] == 2
    assert "signature" not in two_runs.kinds
    assert not two_runs.faults
