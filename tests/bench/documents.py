"""How much of real OpenAPI documents builds: `python tests/bench/documents.py DOCUMENT...`.

Every operation is published. A tool is hollow if it lacks an argument that the document gives it.
That is judged from the document by this file's own reading, which shares nothing with the build's.
"""

import argparse
import json
import os
import re
import shutil
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

import yaml

from coldcall.compiler.compilation import compile_project

VERBS = ("get", "head", "post", "put", "patch", "delete", "options", "trace", "query")
MODULE = """from coldcall import openapi
openapi({!r}, base_url="http://127.0.0.1:9", publish={{"*": {{}}}}, **{!r})
"""


@cache
def load(file):
    data = file.read_bytes()
    return json.loads(data) if file.suffix == ".json" else yaml.load(data, yaml.CBaseLoader)


def follow(node, file):
    while isinstance(node, dict) and isinstance(node.get("$ref"), str):
        name, _, pointer = node["$ref"].partition("#")
        file = (file.parent / unquote(name)).resolve() if name else file
        node = load(file)
        for step in unquote(pointer).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            node = node[int(step) if isinstance(node, list) else step]
    return node, file


def files_of(document):
    found, pending = {document}, [(load(document), document)]
    while pending:
        node, file = pending.pop()
        if isinstance(node, dict) and isinstance(node.get("$ref"), str):
            other = (file.parent / unquote(node["$ref"].partition("#")[0])).resolve()
            if other not in found and other.is_file():
                found.add(other)
                pending.append((load(other), other))
        if isinstance(node, dict | list):
            pending += [(v, file) for v in (node.values() if isinstance(node, dict) else node)]
    return found


def operations(document):
    """Each one's route, its object and file, and its parameters with their files."""
    for path, item in load(document)["paths"].items():
        item, home = follow(item, document)
        specs = {verb.upper(): item[verb] for verb in VERBS if verb in item}
        specs |= item.get("additionalOperations", {})
        if (catch_all := item.get("x-amazon-apigateway-any-method")) is not None:
            specs = {verb.upper(): catch_all for verb in VERBS[:7]} | specs
        for verb, spec in specs.items():
            spec, file = follow(spec, home)
            listed = [(each, home) for each in item.get("parameters", ())]
            listed += [(each, file) for each in spec.get("parameters") or ()]
            yield f"{verb} {path}", spec, file, listed


def fields(schema, file, depth=0):
    """The names at the top of a body that a caller may write."""
    schema, file = follow(schema, file)
    if not isinstance(schema, dict) or depth > 8:
        return set()
    members, home = follow(schema.get("properties") or {}, file)
    names = {name for name in members if not is_read_only(members[name], home)}
    parts = [part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, ())]
    return names.union(*(fields(part, file, depth + 1) for part in parts))


def is_read_only(schema, file):
    target, file = follow(schema, file)
    if not isinstance(target, dict):
        return False
    marked = any(each.get("readOnly") in (True, "true") for each in (schema, target))
    return marked or any(is_read_only(part, file) for part in target.get("allOf", ()))


def offered(schema, root, depth=0):
    """The names of a tool's arguments, and those directly under `query` and `body`."""
    if not isinstance(schema, dict) or depth > 12:
        return set()
    members = schema.get("properties", {})
    parts = [part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, ())]
    parts += [members.get(name) for name in ("query", "body") if schema is root]
    parts += [root["$defs"][schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
    return set(members).union(*(offered(part, root, depth + 1) for part in parts))


def missing(spec, file, parameters, schema):
    """Headers and cookies are not counted, since the model gives none unless the author says."""
    names, wanted, bodies = offered(schema, schema), set(), []
    for parameter, home in (follow(*each) for each in parameters):
        if parameter["in"] == "body":
            bodies.append(fields(parameter.get("schema"), home))
        elif parameter["in"].lower() not in ("header", "cookie"):
            wanted.add(parameter["name"])
    body, home = follow(spec.get("requestBody") or {}, file)
    bodies += [
        fields((each or {}).get("schema"), home) for each in body.get("content", {}).values()
    ]

    def bare(name):  # The build may respell a name that model APIs refuse.
        return re.sub(r"[\W_]", "", name.removesuffix("_path"))

    def lacking(some):
        return sorted(name for name in some if bare(name) not in set(map(bare, names)))

    options = [lacking(each) if each else [] if "body" in names else ["body"] for each in bodies]
    return lacking(wanted) + min(options, key=len, default=[])


def measure(document, options):
    files = files_of(document)
    top = Path(os.path.commonpath([file.parent for file in files]))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for file in files:
            (copy := root / "api" / file.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        (root / "tools").mkdir()
        (root / "tools/main.py").write_text(
            MODULE.format(f"../api/{document.relative_to(top)}", options)
        )
        (root / "pyproject.toml").write_text('[project]\nname = "bench"\nversion = "1"\n')
        started = time.perf_counter()
        compiled = compile_project(root)
        seconds = time.perf_counter() - started

    def key(route):
        return re.sub(r"[?#].*|\+(?=})", "", unquote(route))

    tools = defaultdict(list)
    for entry in compiled.manifest.entries():
        route = entry.target.route
        tools[key(f"{route[0]} {route.path}")].append(entry.definition["inputSchema"])
    refused = defaultdict(list)
    for problem in compiled.problems:
        if found := re.search(r": (.*?) is left out: (.*)", problem.message):
            refused[found[2][:110]].append(found[1])
    listed, hollow = list(operations(document)), {}
    for route, spec, file, parameters in listed:
        gaps = [missing(spec, file, parameters, schema) for schema in tools.get(key(route), ())]
        if gaps and all(gaps):
            hollow[route] = gaps[0]
    built, turned_down = sum(map(len, tools.values())), sum(map(len, refused.values()))
    lines = [
        f"{document.name}: {built} of {len(listed)} built, {turned_down} refused, "
        f"{len(listed) - built - turned_down} lost, {len(hollow)} hollow, {seconds:.1f} s"
    ]
    lines += [f"  refused {len(who)}, as {who[0]}: {why}" for why, who in refused.items()]
    lines += [f"  hollow: {route} lacks {', '.join(gaps)}" for route, gaps in hollow.items()]
    lines += [f"  {problem}" for problem in compiled.problems if problem.fatal]
    return "\n".join(lines), built, len(listed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--options", type=json.loads, default={}, help="for openapi(), as JSON")
    given = parser.parse_args()
    built = total = 0
    # A process imports one project's tools.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for report, some, of in pool.map(partial(measure, options=given.options), given.documents):
            print(report, flush=True)
            built, total = built + some, total + of
    print(f"In all, {built} of {total} built ({built / total:.1%}).")
