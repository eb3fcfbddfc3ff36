import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from lxml import html

import survreport
from survreport import InputError
from survreport.history.folder import Writer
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


def test_a_retired_key_still_vouches_for_what_it_signed(two_runs, key, monkeypatch):
    """It signed a month ago, and was retired a week ago."""
    draft = Writer.draft
    with monkeypatch.context() as patch:
        then = datetime.now(UTC) - timedelta(days=30)
        patch.setattr(Writer, "draft", lambda *given, **fields: draft(*given, **fields, time=then))
        survreport.sign(two_runs.out, key=key, meaning="author")
    signers = allow(key)
    retired = f' valid-before="{datetime.now(UTC) - timedelta(days=7):%Y%m%d}" '
    signers.write_text(signers.read_text().replace(" ", retired, 1))
    assert survreport.verify(two_runs.out, allowed_signers=signers)
    late = survreport.sign(two_runs.out, key=key, meaning="review")
    (fault,) = survreport.verify(two_runs.out, allowed_signers=signers).faults
    assert late.name in fault and "does not allow" in fault


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_signers_are_read_as_people_save_them(two_runs, key, encoding):
    survreport.sign(two_runs.out, key=key, meaning="author")
    signers = allow(key)
    signers.write_text(signers.read_text().replace("statistician", "müller"), encoding, newline="\r\n")
    assert "by müller@example.org" in survreport.verify(two_runs.out, allowed_signers=signers).signatures[0]


def test_a_public_key_is_not_taken_for_a_list_of_signers(two_runs, key):
    with pytest.raises(InputError, match="line 1: this is not a name and then a public key"):
        survreport.verify(two_runs.out, allowed_signers=key.with_suffix(".pub"))


def test_the_index_shows_signatures_and_points_out_one_key_in_several_roles(two_runs, key, tmp_path):
    def shown():
        return html.parse(two_runs.out / "index.html").getroot().get_element_by_id("signatures").text_content()

    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", key], text=True).split()[1]
    survreport.sign(two_runs.out, key=make_key(tmp_path / "other"), meaning="review")
    survreport.sign(two_runs.runs[0], key=key, meaning="review")
    survreport.sign(two_runs.out, key=key, meaning="author")
    assert fingerprint in shown() and "Signed as author" in shown() and "several roles" not in shown()
    assert not survreport.verify(two_runs.out).warnings
    survreport.sign(two_runs.out, key=key, meaning="approval")
    assert f"One key signed run {two_runs.runs[1].name} in several roles" in shown()
    found = survreport.verify(two_runs.out)
    assert found and f"several roles (author, approval): {fingerprint}" in found.warnings[0]
