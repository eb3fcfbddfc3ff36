"""Provenance: who made the run, with what software and from what inputs."""

from survreport.render.document import NBSP, Blocks, Paragraph, Section, code, row, table
from survreport.render.facts import Facts

NAMED_APART = ("survreport", "python", "platform")


def provenance(facts: Facts) -> Blocks:
    if facts.released:
        return
    say, run, source = facts.wording("provenance"), facts.run, facts.run.provenance
    libraries = [f"{name}{NBSP}{version}" for name, version in source.versions.items() if name not in NAMED_APART]
    rows = [row(say("study_file"), code(source.study))]
    for role, stored in source.inputs.items():
        kind = "validation_data" if role.startswith("validation") else "model" if role == "published" else "data"
        rows.append(row(say(kind, stored.name), code(stored.sha256)))
    rows += [row(say("own_file", name), code(sha256)) for name, sha256 in source.report_files.items()]
    blocks = (
        Paragraph(say("made", run, facts.study.settings.seed, source.versions, libraries)),
        table("provenance", say("caption"), say.each("columns"), rows, prose=True),
        Paragraph(say("folder")),
    )
    yield Section("provenance", say("title"), list(blocks), style="appendix")
