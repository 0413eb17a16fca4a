"""`init --mount`: from a server that someone has to the files that mount it. None of it is run."""

import ast
import json
import keyword
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coldcall.tooling.cli.main import CommandError

MODULE = "tools/mounted.py"

_SAMPLES = ("tools/", "tests/", "events/call.json")
_SERVER_CLASS = re.compile(r"\b(FastMCP|MCPServer|Server)\b")
_LAUNCHERS = ("uv", "uvx", "pipx", "npx", "bunx", "docker")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]* *([\[(<>=!~;@].*)?")
_TEST = b"""\
from coldcall.testing import Client


def test_the_servers_tools_are_published():
    assert Client().tools()
"""


class Mount(NamedTuple):
    argument: str
    """What `mount` is given, as Python."""
    imports: str = ""
    copies: dict[str, bytes] = {}
    needs: str = ""
    """What has to come from a package, if anything."""
    notes: Sequence[str] = ()


def read(target: str, requirements: Sequence[str]) -> Mount:
    for line in requirements:
        if not (line.isprintable() and _REQUIREMENT.fullmatch(line)):
            raise CommandError(f"--with takes a requirement such as 'mcp<2', and not {line!r}.")
    mount = _by_kind(target.strip())
    if mount.needs and not requirements:
        raise CommandError(
            f"name each package that the server needs, as --with PACKAGE. It uses {mount.needs}."
        )
    return mount


def replace_samples(
    scaffold: dict[str, bytes], mount: Mount, requirements: Sequence[str]
) -> dict[str, bytes]:
    # JSON's way of writing printable text is also TOML's.
    listed = json.dumps(["coldcall", *requirements], ensure_ascii=False).encode()
    settings = re.sub(rb"(?m)^instructions = .*\n", b"", scaffold["pyproject.toml"])
    module = (
        f"from coldcall import mount\n{mount.imports}\n"
        '# "*" is all that the server has. A list of names publishes only those.\n'
        f'mounted = mount({mount.argument}, publish="*")\n'
    )
    return {path: data for path, data in scaffold.items() if not path.startswith(_SAMPLES)} | {
        "pyproject.toml": settings.replace(b'["coldcall"]', listed),
        MODULE: module.encode(),
        "tests/test_mounted.py": _TEST,
        **mount.copies,
    }


def _by_kind(target: str) -> Mount:
    if re.match(r"\w+://", target):
        return _url(target)
    file = re.fullmatch(r"(.+?\.py)(?::(.+))?", target, re.S)
    if file and (" " not in file[1] or Path(file[1]).expanduser().is_file()):
        return _file(Path(file[1]).expanduser(), file[2])
    if module := re.fullmatch(r"([\w.]+):(.+)", target, re.S):
        if not all(p.isidentifier() and not keyword.iskeyword(p) for p in module[1].split(".")):
            raise CommandError(f"{module[1]} is not the name of a module.")
        return _object(module[1], module[2])._replace(needs=f"the module {module[1]}")
    return _command(target)


def _url(url: str) -> Mount:
    if not re.fullmatch(r"https?://[^\s/?#@]+([/?#]\S*)?", url):
        raise CommandError("a URL starts with https://, and holds no spaces, user or password.")
    note = f'If the server wants a token, first add bearer_secret="NAME" in {MODULE}.'
    return Mount(f"url={url!r}", notes=[note])


def _object(module: str, expression: str) -> Mount:
    """A name, or a call of one with plain values. Anything else would be code."""
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
        name = tree
        if isinstance(tree, ast.Call):
            name = tree.func
            for value in [*tree.args, *(each.value for each in tree.keywords)]:
                ast.literal_eval(value)
        while isinstance(name, ast.Attribute):
            name = name.value
        if not isinstance(name, ast.Name):
            raise ValueError(expression)
    except (SyntaxError, ValueError, TypeError):
        raise CommandError(
            f"{expression!r} is neither a name nor a call with plain values. Keep the quotes "
            """around text from the shell, as in 'package:create("UTC")'."""
        ) from None
    imported = name.id
    if imported == "mount":
        imported, name.id = "mount as server", "server"
    gap = "\n" * module.startswith(".")
    return Mount(ast.unparse(tree), f"{gap}from {module} import {imported}\n")


def _file(path: Path, expression: str | None) -> Mount:
    tree, copied = _copy(path)
    for node in tree.body:
        if isinstance(node, ast.Expr) and re.match(r"\w+\.run\(", ast.unparse(node)):
            raise CommandError(
                f"line {node.lineno} of {path} starts the server as soon as it is imported. "
                'Put that line under `if __name__ == "__main__":`.'
            )
    [copy] = copied.copies
    mount = _object(f".{Path(copy).stem}", expression or _server_in(tree, path))
    return copied._replace(argument=mount.argument, imports=mount.imports)


def _server_in(tree: ast.Module, path: Path) -> str:
    names = [
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for node in tree.body
        if isinstance(node, ast.Assign | ast.AnnAssign)
        and isinstance(node.value, ast.Call)
        and _SERVER_CLASS.search(ast.unparse(node.value.func))
    ]
    if len(names) != 1:
        found = f"several servers ({', '.join(names)})" if names else "no server at its top level"
        raise CommandError(f"{path} makes {found}. Give {path}:NAME or '{path}:FACTORY()'.")
    return names[0]


def _copy(path: Path) -> tuple[ast.Module, Mount]:
    """Only tools/ is deployed, and the build passes over a name that starts with an underscore."""
    if not path.is_file():
        raise CommandError(f"there is no file {path}.")
    source = path.read_bytes()
    try:
        tree = ast.parse(source, path.name)
    except (SyntaxError, ValueError) as error:
        raise CommandError(f"{path} is not Python that can be read: {error}") from None
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add("." * node.level + (node.module or "").partition(".")[0])
    imported -= sys.stdlib_module_names
    beside = {each.parent.name for each in path.parent.glob("*/__init__.py")}
    beside |= {each.stem for each in path.parent.glob("*.py")}
    own = {name for name in imported if name in beside or name.startswith(".")}
    note = (
        f"{path.name} imports {', '.join(sorted(own))} from beside it. First copy those modules "
        "into tools/, and import them relatively, as in `from . import name`."
    )
    copy = "tools/_" + re.sub(r"\W", "_", path.stem, flags=re.ASCII).strip("_") + ".py"
    needs = ", ".join(sorted(imported - own))
    return tree, Mount("", copies={copy: source}, needs=needs, notes=[note] if own else [])


def _command(line: str) -> Mount:
    try:
        program, *arguments = shlex.split(line)
    except ValueError:
        raise CommandError("the command is empty, or a quote in it is not closed.") from None
    if Path(program).name in _LAUNCHERS:
        raise CommandError(
            f"{program} installs a server as it starts, which a function cannot do. Give the "
            "server's own command, and its Python package as --with PACKAGE."
        )
    if "=" in program:
        raise CommandError(
            f"leave the variables out, and then give them as env= or secret_env= in {MODULE}."
        )
    if "/" in program and not program.startswith("/"):
        raise CommandError(f"{program} would not be deployed. Give the program's name alone.")
    mount = Mount("", needs=f"the program {program}")
    if program.startswith("/"):
        mount = Mount("", notes=[f"{program} is not deployed, so a layer must have it."])
    elif program in ("python", "python3"):
        mount = Mount("", needs=f"what {shlex.join([program, *arguments[:2]])} imports")
        for index, script in enumerate(arguments):
            if script.endswith(".py") and "-m" not in arguments[:index]:
                _, mount = _copy(Path(script).expanduser())
                [arguments[index]] = mount.copies
                break
    return mount._replace(argument=f"command={[program, *arguments]!r}")
