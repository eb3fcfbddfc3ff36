"""pyproject.toml keeps step with the source, which an editable install would never show."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SOURCE = list((ROOT / "pipeline").rglob("*.py"))


def test_every_package_is_shipped():
    packages = {".".join(path.parent.relative_to(ROOT / "pipeline").parts) for path in SOURCE}
    assert packages <= set(PROJECT["tool"]["setuptools"]["packages"])


def test_every_template_is_shipped():
    templates, patterns = ROOT / "templates", PROJECT["tool"]["setuptools"]["package-data"]["survreport.templates"]
    shipped = {path for pattern in patterns for path in templates.glob(pattern)}
    assert {path for path in templates.rglob("*.*") if path.suffix not in (".py", ".pyc")} <= shipped


def test_every_import_is_declared():
    nodes = [node for path in SOURCE for node in ast.walk(ast.parse(path.read_bytes()))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names - {"survreport"}
    extras = PROJECT["project"]["optional-dependencies"]
    wanted = [*PROJECT["project"]["dependencies"], *extras["cluster"], *extras["postgresql"]]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in wanted}
    providers = packages_distributions()
    assert {providers.get(name, [name])[0].lower().replace("_", "-") for name in outside} <= declared
