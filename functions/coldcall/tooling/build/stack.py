"""What the build reads from the stack's templates, and what it checks against them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from coldcall.compiler.problems import BuildError, Problem
from coldcall.compiler.project import line_of, read_toml
from coldcall.core.codec import Json
from coldcall.core.manifest.document import Manifest
from coldcall.core.manifest.entries import Access, Kind

TEMPLATE = "template.yaml"
SAMCONFIG = "samconfig.toml"
OVERRIDES = "parameter_overrides"

_OVERRIDE = re.compile(r"""(\w+)=[\\"']*(\w*)(?![\w=])""")
_PYTHON = re.compile(r"3\.[1-9]?[0-9]")
_ON_AMAZON_LINUX_2 = re.compile(r"3\.([0-9]|10|11)")
_TOO_OLD = "runs on Amazon Linux 2, which is too old for the packages' wheels."
_MACHINES = {"x86_64": "x86_64", "arm64": "aarch64"}


class Platform(NamedTuple):
    python: str
    """As in 3.13."""
    platform: str
    """uv's name for Lambda's Amazon Linux 2023 on this architecture."""


class _TemplateLoader(yaml.CSafeLoader):
    """Reads CloudFormation's short forms, such as !Ref, as their long forms."""


def _intrinsic(loader: _TemplateLoader, name: str, node: yaml.Node) -> Json:
    value: Any
    if isinstance(node, yaml.SequenceNode):
        value = loader.construct_sequence(node, deep=True)
    elif isinstance(node, yaml.MappingNode):
        value = loader.construct_mapping(node, deep=True)
    else:
        value = node.value.split(".", 1) if name == "GetAtt" else node.value
    return {name if name in ("Ref", "Condition") else f"Fn::{name}": value}


_TemplateLoader.add_multi_constructor("!", _intrinsic)


def read_template(root: Path, name: str = TEMPLATE) -> Json:
    try:
        template = yaml.load((root / name).read_bytes(), _TemplateLoader)
    except (OSError, yaml.YAMLError) as error:
        raise BuildError(Problem(name, 0, f"it cannot be read: {error}")) from None
    if not isinstance(template, dict):
        raise BuildError(Problem(name, 0, "it is not a CloudFormation template."))
    return template


def target(root: Path, python: str | None = None, architecture: str | None = None) -> Platform:
    """What the function runs on. Whatever the flags leave out is read from the template."""
    if (python is None or architecture is None) and not (root / TEMPLATE).exists():
        remedy = "Give the function's Python and architecture: --python 3.13 --architecture arm64."
        raise BuildError(Problem(TEMPLATE, 0, f"there is none in {root}. {remedy}"))
    python = _stated_python(root) if python is None else _given_python(python)
    architecture = _stated_architecture(root) if architecture is None else architecture
    if architecture not in _MACHINES:
        message = f"Lambda has x86_64 and arm64, and not {architecture!r}."
        raise BuildError(Problem("--architecture", 0, message))
    return Platform(python, f"{_MACHINES[architecture]}-manylinux_2_34")


def _given_python(version: str) -> str:
    if not _PYTHON.fullmatch(version):
        message = f"it takes a version such as 3.13, and not {version!r}."
        raise BuildError(Problem("--python", 0, message))
    if _ON_AMAZON_LINUX_2.fullmatch(version):
        raise BuildError(Problem("--python", 0, f"{version} {_TOO_OLD} Give 3.12 or later."))
    return version


def _stated_python(root: Path) -> str:
    runtime = str(_function(root).get("Runtime"))
    version = runtime.removeprefix("python")
    if version == runtime or not _PYTHON.fullmatch(version):
        remedy = "state Runtime literally, as in python3.13, or give --python."
        raise BuildError(Problem(TEMPLATE, 0, f"under Globals.Function, {remedy}"))
    if _ON_AMAZON_LINUX_2.fullmatch(version):
        message = f"{runtime} {_TOO_OLD} Set Runtime to python3.12 or later."
        raise BuildError(Problem(TEMPLATE, 0, message))
    return version


def _stated_architecture(root: Path) -> str:
    match _function(root).get("Architectures", ["x86_64"]):
        case [str(architecture)] if architecture in _MACHINES:
            return architecture
    remedy = "state Architectures literally, as [x86_64] or [arm64], or give --architecture."
    raise BuildError(Problem(TEMPLATE, 0, f"under Globals.Function, {remedy}"))


def _function(root: Path) -> Json:
    template = read_template(root)
    shared: Json = template.get("Globals", {}).get("Function", {})
    own: Json = template.get("Resources", {}).get("McpFunction", {}).get("Properties", {})
    return shared | own


def check(
    root: Path, manifest: Manifest, places: Mapping[tuple[Kind, str], tuple[str, int]] | None = None
) -> list[Problem]:
    """What would deploy without complaint, and then fail its first user or admit too many."""
    if not (root / TEMPLATE).exists():
        return []
    configured, problems = deployments(root), _unstated_auth(root)
    modes = ("cognito", "login") if (root / "infra/cognito.yaml").exists() else ("login",)
    if issuing := [name for name, given in configured.items() if given.get("Auth") in modes]:
        problems += [
            Problem(
                *(places or {}).get((entry.kind, entry.name), ("tools", 0)),
                f"{entry.name}: with the Auth of [{issuing[0]}], any user can grant any scope, "
                'so scopes keep nobody out. Name its groups, or write groups="*" to admit all.',
            )
            for entry in manifest.entries()
            if (access := entry.policy.access).scopes and not (access.groups or access.any_group)
        ]
    unruled = [entry.name for entry in manifest.entries() if entry.policy.access == Access()]
    if manifest.authenticator and unruled:
        problems += [
            Problem(
                SAMCONFIG,
                0,
                f"[{name}] has Auth=none, so a caller who sends no token never meets "
                f"@authenticate, and reaches {unruled[0]}. Use Auth=key, or give it groups, or "
                "anonymous=True.",
            )
            for name, given in configured.items()
            if given.get("Auth") == "none"
        ]
    needy = [
        e.name
        for e in manifest.entries("tools")
        if e.policy.background or e.policy.rate_limit or e.policy.confirm or e.traits.files
    ]
    needy += [f"the event {entry.name}" for entry in manifest.entries("events")]
    needy += [f"the connection {name}" for name in manifest.data.get("connections", ())]
    return problems + [
        Problem(
            SAMCONFIG,
            0,
            f"[{name}] has Tasks=false, but {needy[0]} needs the table. Set Tasks=true.",
        )
        for name, given in configured.items()
        if needy and given.get("Tasks", "").lower() == "false"
    ]


def deploying_commands(config: Json) -> Iterator[tuple[str, str, Json]]:
    """Each environment of samconfig.toml, with each command that deploys it and its settings."""
    for name, commands in config.items():
        if isinstance(commands, dict):
            shared = dict(commands.get("global", {}).get("parameters", {}))
            for command in "deploy", "sync":
                if command in commands or (command == "deploy" and "stack_name" in shared):
                    own = commands.get(command, {}).get("parameters", {})
                    yield name, command, shared | dict(own)


def overrides(settings: Json) -> dict[str, str]:
    """The first word of each parameter that a command's settings give."""
    return _read_overrides(settings.get(OVERRIDES, ""))


def _read_overrides(given: object) -> dict[str, str]:
    if isinstance(given, dict):
        return {name: str(value) for name, value in given.items()}
    if isinstance(given, list):
        return {name: value for item in given for name, value in _read_overrides(item).items()}
    return dict(_OVERRIDE.findall(str(given).replace(",ParameterValue", "")))


def defaults(root: Path) -> dict[str, str]:
    declared = read_template(root).get("Parameters", {})
    return {name: str(parameter.get("Default")) for name, parameter in declared.items()}


def deploy_settings(root: Path) -> dict[str, Json]:
    """What `sam deploy` is given, for each configuration in samconfig.toml."""
    found = deploying_commands(_config(root))
    return {name: settings for name, command, settings in found if command == "deploy"}


def deployments(root: Path) -> dict[str, dict[str, str]]:
    """The template's one-word parameters, as each configuration sets them."""
    usual = defaults(root)
    found = {name: usual | overrides(given) for name, given in deploy_settings(root).items()}
    return found or {"default": usual}


def _config(root: Path) -> Json:
    return read_toml(root / SAMCONFIG) if (root / SAMCONFIG).exists() else {}


def _unstated_auth(root: Path) -> list[Problem]:
    """SAM deploys with the stack's last value of a parameter that it is not given."""
    path = root / SAMCONFIG
    return [
        Problem(
            SAMCONFIG,
            line_of(path, name, command) or line_of(path, name),
            f"[{name}.{command}.parameters] does not state Auth, so a stack that was once open "
            f'would stay open. State it there, as in {OVERRIDES} = "Auth=cognito".',
        )
        for name, command, settings in deploying_commands(_config(root))
        if "Auth" not in overrides(settings) and "Auth" in defaults(root)
    ]
