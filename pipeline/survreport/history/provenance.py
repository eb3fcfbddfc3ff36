"""What decides a run's results, and how it differs from one run to the next."""

import platform
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from importlib import metadata, resources
from pathlib import Path

from survreport.data.inputs import Input
from survreport.history import hashes
from survreport.results.run import Edit, Provenance, StoredInput

# Those that can change a number or a page.
LIBRARIES = ("numpy", "scipy", "lifelines", "pandas", "pyarrow", "pyreadstat", "matplotlib", "jinja2", "weasyprint")


def describe(study: bytes, inputs: Mapping[str, Input], report_files: Mapping[str, bytes]) -> Provenance:
    return Provenance(
        study=hashes.of_bytes(study),
        inputs={
            role: StoredInput(Path(given.name).name, hashes.of_bytes(given.content), len(given.content))
            for role, given in inputs.items()
        },
        report_files={name: hashes.of_bytes(content) for name, content in report_files.items()},
        templates=package_hash("survreport.templates"),
        code=package_hash("survreport"),
        versions=versions(),
    )


@cache
def versions() -> dict[str, str]:
    system = {"python": platform.python_version(), "platform": f"{sys.platform} {platform.machine()}"}
    return {"survreport": metadata.version("survreport"), **system} | {n: metadata.version(n) for n in LIBRARIES}


def fingerprint(provenance: Provenance) -> str:
    return hashes.of_json(asdict(provenance))[:8]


def software_edits(before: Provenance, after: Provenance) -> tuple[Edit, ...]:
    def parts(provenance: Provenance) -> dict[str, str]:
        hashed = provenance.report_files
        # Within one release, only a working copy changes its code or templates.
        if before.versions["survreport"] == after.versions["survreport"]:
            hashed = {"survreport's code": provenance.code, "survreport's templates": provenance.templates} | hashed
        return provenance.versions | {name: sha256[:12] for name, sha256 in hashed.items()}

    old, new = parts(before), parts(after)
    return tuple(Edit(name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name))


@cache
def package_hash(package: str) -> str:
    """The same for a wheel as for a working copy, in which the templates and examples lie outside the package."""
    files = hashes.of_folder(Path(str(resources.files(package))))
    return hashes.of_json({name: own for name, own in files.items() if not name.startswith(("templates/", "configs/"))})
