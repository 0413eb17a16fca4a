"""Assembles the folder that is deployed."""

import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import coldcall
from coldcall.compiler import project, scan
from coldcall.compiler.problems import BuildError, Problem
from coldcall.core.manifest.document import Manifest
from coldcall.features.search.build import embedding
from coldcall.features.skills.target import SkillFile
from coldcall.tooling.build import cache, dependencies, exclusions, interpreter, stack, trimming

MANIFEST = "manifest.json"

_PACKAGE = Path(coldcall.__file__).parent
_NOT_DEPLOYED = (
    *(".*", "__pycache__", "coldcall/__main__.py", "py.typed", "coldcall/testing.py", "options.py"),
    *("coldcall/compiler", "features/*/build", "features/*/build.py", "features/*/wiring.py"),
    *("tooling/build", "tooling/check", "tooling/cli"),
    # The rest of local/ serves sam local.
    *(f"local/{name}.py" for name in ("client", "dev", "envfile", "live", "stdio")),
)
_LAMBDA_UNZIPPED_BYTES = 250 * 1024 * 1024
_MARKS = (MANIFEST, "coldcall")
"""An artifact is known by these."""


class Built(NamedTuple):
    size: int
    """In bytes."""
    warnings: list[Problem]


def build(root: Path, manifest: Manifest, out: Path, target: stack.Platform) -> Built:
    """`out` is not touched unless the build succeeds."""
    if (root / cache.FOLDER).resolve().is_relative_to(out.resolve()):
        raise BuildError(Problem(str(out), 0, "the build's cache goes there. Name another folder."))
    with cache.opened(root) as kept:
        _check_replaceable(out)
        source = project.read(root)
        if problems := exclusions.check(source):
            raise BuildError(*problems)
        folder = kept.draft()
        warnings = dependencies.install(source, target, folder, manifest, kept)
        cache.link(_runtime(target, kept), folder)
        for path in scan.files(root):
            cache.copy(path, folder / path.relative_to(root))
        (folder / MANIFEST).unlink(missing_ok=True)
        (folder / MANIFEST).write_bytes(manifest.encode())
        embedding.copy_tokens(manifest, folder)
        exclusions.apply(source.exclude, folder, root)
        trimming.apply(folder, source, manifest)
        for origin in folder.glob("*.dist-info/direct_url.json"):
            origin.unlink()  # It has a path of this machine, or a URL that may hold a token.
        has_skills = any(folder.glob("tools/*/**/SKILL.md"))  # Their scripts need not compile.
        interpreter.compile_bytecode(target, folder, kept, "tools", strict=not has_skills)
        for entry in manifest.entries("resources"):
            if isinstance(entry.target, SkillFile) and not (folder / entry.target.path).exists():
                cause = "`exclude` leaves this out of its skill. Move it out of the skill's folder."
                raise BuildError(Problem(entry.target.path, 0, cause))
        size = _checked_size(folder, warnings)
        _move(folder, out)
    return Built(size, warnings)


def _runtime(target: stack.Platform, kept: cache.Cache) -> Path:
    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if any(map(Path(parent, name).match, _NOT_DEPLOYED))]

    def fill(folder: Path) -> None:
        shutil.copytree(_PACKAGE, folder / "coldcall", ignore=left_out)
        interpreter.compile_bytecode(target, folder, kept)

    names = [name for name, _ in cache.files(_PACKAGE) if "__pycache__" not in name]
    return kept.folder("runtime", [target, {n: (_PACKAGE / n).read_bytes() for n in names}], fill)


def _checked_size(folder: Path, warnings: list[Problem]) -> int:
    sizes: Counter[str] = Counter()
    for path, status in cache.files(folder):
        # A wheel keeps its shared libraries beside it, as in numpy.libs.
        sizes[path.partition("/")[0].removesuffix(".libs")] += status.st_size
    if sizes.total() > _LAMBDA_UNZIPPED_BYTES:
        largest = "".join(f"\n{size / 2**20:8.1f} MB  {n}" for n, size in sizes.most_common(8))
        message = (
            f"the artifact takes {sizes.total() / 2**20:.1f} MB and Lambda allows 250. Drop a "
            f"dependency, or name paths in `exclude` under [tool.coldcall]. The largest:{largest}"
        )
        raise BuildError(*warnings, Problem(project.FILE, 0, message))
    return sizes.total()


def _move(folder: Path, out: Path) -> None:
    """The marks leave last and arrive first, so that a half-filled `out` can be built again."""
    out.mkdir(parents=True, exist_ok=True)
    for path in sorted(out.iterdir(), key=lambda path: path.name in _MARKS):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    for path in sorted(folder.iterdir(), key=lambda path: path.name not in _MARKS):
        shutil.move(path, out / path.name)


def _check_replaceable(out: Path) -> None:
    earlier_artifact = (out / MANIFEST).exists() and (out / "coldcall" / "handler.py").exists()
    if out.exists() and not earlier_artifact and (out.is_file() or any(out.iterdir())):
        message = "it holds something that is not an earlier artifact. Name an empty folder."
        raise BuildError(Problem(str(out), 0, message))
