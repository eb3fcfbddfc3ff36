"""The bundled examples."""

from importlib.resources import files
from pathlib import Path

from survreport.errors import InputError
from survreport.study.codes import quoted, suggestion
from survreport.study.files import AnyPath, as_path

_FOLDER = files("survreport.configs") / "examples"


def examples() -> dict[str, str]:
    """What each example shows, by its name."""
    studies = sorted(
        (path.name.removesuffix(".yaml"), path) for path in _FOLDER.iterdir() if path.name.endswith(".yaml")
    )
    return {name: path.read_text("utf-8").partition("\n")[0].removeprefix("# ") for name, path in studies}


def example(name: str, folder: AnyPath = ".") -> Path:
    """Copy an example and its data into a folder, and return the study's path. No other file is overwritten."""
    if name not in examples():
        raise InputError(
            f"There is no example {quoted(name)}.{suggestion(name, examples())} `survreport example` lists them."
        )
    folder = as_path(folder)
    study = (_FOLDER / f"{name}.yaml").read_bytes()
    data = [f"data/{path.name}" for path in (_FOLDER / "data").iterdir() if f"data/{path.name}".encode() in study]
    copies = {Path(folder, f"{name}.yaml"): study} | {
        Path(folder, path): (_FOLDER / path).read_bytes() for path in data
    }
    if clashes := [path for path, content in copies.items() if path.exists() and path.read_bytes() != content]:
        raise InputError(
            *(f"{path} exists and differs from the example. Move it, or use another folder." for path in clashes)
        )
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Path(folder, f"{name}.yaml")
