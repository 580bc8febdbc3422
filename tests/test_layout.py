import ast

import pytest

from tests.companies import CHECKOUT

PACKAGE = CHECKOUT / "invoice_assets"
LAYERS = [
    "model",
    "values",
    "storage",
    "records",
    "intake",
    "reading",
    "extraction",
    "learning",
    "evaluation",
    "matching",
    "publishing",
    "questions",
    "review",
    "orchestration",
    "definitions",
    "cli",
]


def imported_modules(layer):
    for path in [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_above_it(layer):
    forbidden = [f"invoice_assets.{lower}" for lower in LAYERS[LAYERS.index(layer) + 1 :]]
    if layer not in LAYERS[-3:]:
        forbidden.append("dagster")
    modules = list(imported_modules(layer))
    assert modules
    assert [module for module in modules if module.startswith(tuple(forbidden))] == []
