"""From a decorated function to its entry."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from coldcall.compiler import definitions, explicit_schemas, options, templates
from coldcall.compiler.problems import Report, Unusable, suggest
from coldcall.compiler.scan import Found
from coldcall.compiler.signatures import Signature
from coldcall.core.codec import Json
from coldcall.core.content.blocks import present
from coldcall.core.functions.target import FunctionTarget
from coldcall.core.manifest.entries import Entry, Traits
from coldcall.core.manifest.targets import Check
from coldcall.core.protocol.messages import APP_MIME_TYPE
from coldcall.core.schema import deriving

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")


def entries(found: Found, report: Report) -> list[Entry]:
    role, function = found.declaration.role, found.declaration.subject
    # A decorator above ours would be skipped by every call, and it may be a guard.
    outer = getattr(sys.modules[found.module], getattr(function, "__name__", ""), function)
    if outer is not function and any(item is function for item in _wrapped_by(outer, 5)):
        report.errors.append(f"a decorator above @{role} would never run. Move it below.")
    compile_ = {"tool": _tool, "prompt": _prompt, "resource": _resource}[role]
    return [compile_(found, Signature(function, report))]


def _tool(found: Found, signature: Signature) -> Entry:
    given, report = options.check(found.declaration.options, options.TOOL), signature.report
    definition = options.definition(found.declaration.name, signature.description, given)
    if "description" not in definition:
        report.errors.append(
            "it has no description, and a model chooses tools by their descriptions. "
            "Write a docstring, or pass description=."
        )

    if "input_schema" in given:
        schema = signature.accept_input(options.as_json("input_schema", given["input_schema"]))
        input = Check()
    else:
        schema = signature.apply_aliases(signature.derive_input())
        input = Check(deriving.engine_for(schema))
    definition["inputSchema"] = schema

    output = Check()
    if "output_schema" in given:
        definition["outputSchema"] = options.as_json("output_schema", given["output_schema"])
        explicit_schemas.check(definition["outputSchema"], "output_schema")
    elif derived := signature.derive_output():
        definition["outputSchema"], output = derived, Check(deriving.engine_for(derived))
    if "ask_first" in given and not (given.get("background") and callable(given["ask_first"])):
        raise Unusable(
            "ask_first must be a function that takes ctx, on a tool with background=True."
        )

    definition |= present(annotations=definitions.hints(given) or None)
    target = FunctionTarget(found.declared, input, output, signature.binding, signature.context)
    target = target._replace(filtered=found.settings.filter_results and signature.returns_records)
    known = {*signature.names, *(schema.get("required", ()) if "input_schema" in given else ())}
    context = signature.context
    asks = bool(context) and ".elicit" in inspect.getsource(sys.modules[found.module])
    traits = Traits(asks=asks, logs=bool(context), files=signature.files)
    return definitions.tool(definition, given, found.settings, target, known, traits, context)


def _prompt(found: Found, signature: Signature) -> Entry:
    given = options.check(found.declaration.options, options.PROMPT)
    definition = options.definition(found.declaration.name, signature.description, given)
    if "description" not in definition:
        advice = "it has no description. Write a docstring, or pass description=."
        signature.report.errors.append(advice)
    schema = signature.derive_input()
    definition["arguments"] = [
        present(name=name, description=member.get("description"))
        | {"required": name in schema.get("required", ())}
        for name, member in schema["properties"].items()
    ]
    policy = options.reading_policy(given, found.settings)
    target, traits = _with_completions(found, signature, schema, given)
    return Entry("prompts", definition, policy, target, traits=traits)


def _resource(found: Found, signature: Signature) -> Entry:
    given = options.check(found.declaration.options, options.RESOURCE)
    uri, policy = given["uri"], options.reading_policy(given, found.settings)
    if policy.cache_scope == "public" and signature.context:
        policy = policy._replace(cache_scope="private")
        signature.report.warnings.append(
            "it takes a Context, so a public cache could show one caller's content to another. "
            "It is cached privately. Remove cache_scope, or the Context."
        )
    if not _URI.fullmatch(uri):
        raise Unusable(
            f"{uri!r} is not a URI. Give it a scheme, as in docs://readme, and no spaces."
        )
    template, variables = templates.compile_template(uri)
    schema = signature.derive_input()
    target, traits = _with_completions(found, signature, schema, given)
    target = target._replace(filtered=found.settings.filter_results and signature.returns_records)
    signature.report.errors.extend(
        f"the template has {{{name}}}, which the function lacks. Add that parameter."
        for name in variables
        if name not in signature.names
    )
    signature.report.errors.extend(
        f"parameter {name!r} is not always in the URI. Give it a default."
        for name in schema.get("required", ())
        if name not in variables or name in template.query
    )

    definition = {"uriTemplate" if variables else "uri": uri}
    definition |= options.definition(found.declaration.name, signature.description, given)
    definition |= present(
        mimeType=given.get("mime_type", APP_MIME_TYPE if uri.startswith("ui://") else None),
        annotations=options.as_json("annotations", given.get("annotations")),
    )
    if "list" in given:
        wanted = callable(given["list"]) and list(inspect.signature(given["list"]).parameters)
        if not variables or wanted not in ([], ["ctx"]):
            raise Unusable("list is for a template, and must be a function of nothing or of `ctx`.")
        traits = traits._replace(lists=True)
    if variables:
        return Entry("resourceTemplates", definition, policy, target, template, traits)
    return Entry("resources", definition, policy, target, traits=traits)


def _with_completions(
    found: Found, signature: Signature, schema: Json, given: Json
) -> tuple[FunctionTarget, Traits]:
    """The target of a prompt or a resource, which publishes no schema."""
    if signature.files:
        raise Unusable("only a tool can take a File.")
    choices = {
        name: [str(value) for value in member.get("enum", ("true", "false"))]
        for name, member in schema["properties"].items()
        if "enum" in member or member.get("type") == "boolean"
    }
    completers = {}
    for name, completer in given.get("complete", {}).items():
        if name not in signature.names:
            raise Unusable(
                f"complete names {name!r}, which it lacks. {suggest(name, signature.names)}"
            )
        parameters = list(inspect.signature(completer).parameters) if callable(completer) else []
        if not parameters or set(parameters[1:]) - {"arguments", "ctx"}:
            raise Unusable(
                f"complete[{name!r}] must take the typed text, then `arguments` or `ctx`."
            )
        completers[name] = parameters[1:]
    input = Check(deriving.engine_for(schema), schema)
    context = signature.context
    target = FunctionTarget(found.declared, input, Check(), signature.binding, context, completers)
    logs = bool(context) or any("ctx" in wanted for wanted in completers.values())
    return target, Traits(logs=logs, choices=choices, completes=[*completers])


def _wrapped_by(wrapper: object, depth: int) -> Iterator[object]:
    held = [getattr(wrapper, "__wrapped__", None)]
    for cell in getattr(wrapper, "__closure__", None) or ():
        with suppress(ValueError):  # It is empty.
            held.append(cell.cell_contents)
    for item in filter(callable, held if depth else ()):
        yield item
        yield from _wrapped_by(item, depth - 1)
