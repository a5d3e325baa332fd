"""What the cache assumes about the source code."""

import ast
import importlib.util
from pathlib import Path

from patchreid.project import PACKAGE
from patchreid.sources import direct_imports, imported_by


def module_name(path: Path) -> str:
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


PATHS = {module_name(path): path for path in PACKAGE.rglob("*.py")}
TREES = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in PATHS.items()}


def parsed_imports(module: str) -> set[str]:
    package = ".".join(PATHS[module].relative_to(PACKAGE.parent).parts[:-1])
    names = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parent = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names |= {parent, *(f"{parent}.{alias.name}" for alias in node.names)}
    return names & set(PATHS)


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def foreign_globals(tree: ast.Module) -> set[str]:
    """The names that come from our other modules, and those computed from them."""
    names = set()
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("patchreid"):
            names |= {alias.asname or alias.name for alias in node.names}
        elif isinstance(node, ast.Import):
            names |= {a.asname or "patchreid" for a in node.names if a.name.startswith("patchreid")}
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value and names_in(node.value) & names:
            names |= names_in(node) - names_in(node.value)
    return names


def test_the_pattern_finds_the_same_imports_as_the_parser():
    assert {name: set(direct_imports(name)) for name in PATHS} == {
        name: parsed_imports(name) for name in PATHS
    }


def test_no_hashed_module_imports_by_a_computed_name():
    hashed = imported_by("patchreid.methods.registry", *(name for name in PATHS if ".stages." in name))
    assert [name for name in hashed if "import_module" in PATHS[name].read_text(encoding="utf-8")] == []


def test_no_kernel_reads_a_global_from_another_module():
    """Numba would compile the value in, and keep it after that module was edited."""
    read = {
        f"{module}.{node.name}": set().union(*map(names_in, node.body))
        & foreign_globals(tree) - {"Array", "lanes"}
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and "kernel" in map(ast.unparse, node.decorator_list)
    }
    assert read
    assert {kernel: names for kernel, names in read.items() if names} == {}
