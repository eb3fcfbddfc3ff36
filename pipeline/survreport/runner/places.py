"""Which output folder a study gets."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from survreport.errors import InputError
from survreport.history.folder import Trail
from survreport.history.plan import last_lock
from survreport.study.files import AnyPath, as_path

OUTPUTS = Path("outputs")


def own_folder(study: Path, out: AnyPath | None) -> Path:
    """For a study that is run alone."""
    return OUTPUTS / study.stem if out is None else as_path(out)


def named(studies: AnyPath | Iterable[AnyPath]) -> dict[str, Path]:
    """Each study of a batch by the name of its folder: its stem or, where stems are shared, its folder's name too."""
    given = map(as_path, [studies] if isinstance(studies, str | os.PathLike) else studies)
    paths = list(dict.fromkeys(path.parent.resolve() / path.name for path in given))
    stems = Counter(path.stem.casefold() for path in paths)
    by_name: dict[str, Path] = {}
    taken: dict[str, Path] = {}
    for path in paths:
        name = path.stem if stems[path.stem.casefold()] == 1 else _long_name(path)
        if (other := taken.setdefault(name.casefold(), path)) != path:
            raise InputError(f"{other} and {path} would share the output folder {name}. Rename one of them.")
        by_name[name] = path
    return by_name


def check_no_plan_is_missed(study: Path, out: Path) -> None:
    """A study's folder depends on the others in its batch, so its plan may have been locked under its other name."""
    names = {study.stem, _long_name(study)}
    # A study of a matrix lies one level down.
    for own in (folder for folder in (out, out.parent) if folder.name in names):
        for other in (*map(own.with_name, names - {own.name}), own / study.stem):
            trail = Trail(other / out.relative_to(own))
            if last_lock(trail) and not last_lock(Trail(out)):
                raise InputError(
                    f"{study}: a plan is locked in {trail.root}, but this run would go to {out}, which has none. "
                    "Give `survreport lock` the same study files and --out as this command; or, if that is another "
                    "study's plan, choose another --out."
                )


def _long_name(study: Path) -> str:
    return f"{study.parent.resolve().name}-{study.stem}"
