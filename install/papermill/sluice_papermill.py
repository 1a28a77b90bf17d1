"""Teaches papermill to write parameters as Go."""

import json
import math
import re

from papermill.engines import NBClientEngine  # noqa: F401 (the entry point names it)
from papermill.models import Parameter
from papermill.translators import Translator, papermill_translators

LEXEME = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|.""", re.S)
DECLARATION = re.compile(r"(?:(var|const)\s+)?(\w+(?:\s*,\s*\w+)*)\s*([^=]*?)\s*(?::?=\s*(.*))?", re.S)
GROUP = re.compile(r"(var|const)\s*\((.*)\)", re.S)
MAGIC = re.compile(r"^[%!?].*", re.M)
COMPOSITE = re.compile(r"((?:\[|map\[)[^{(]*)\{")


def split(source, separators):
    """Yields each piece between separators that no bracket encloses, with its line comment."""
    piece, comment, depth = "", "", 0
    for lexeme in LEXEME.findall(source + separators[0]):
        depth += (lexeme in ("(", "[", "{")) - (lexeme in (")", "]", "}"))
        if depth == 0 and lexeme in separators:
            yield piece.strip(), comment
            piece, comment = "", ""
        elif depth == 0 and lexeme.startswith("//"):
            comment = lexeme[2:].strip()
        elif not lexeme.startswith("/*"):
            piece += lexeme


def declarations(source, prefix=""):
    """Yields (keyword, Parameter) for each name that a cell declares at its top level."""
    for statement, comment in split(source, ("\n", ";")):
        if group := GROUP.fullmatch(statement):
            yield from declarations(group[2], group[1] + " ")
            continue
        found = statement and DECLARATION.fullmatch(prefix + statement)
        if not found or not (found[1] or not found[3] and ":=" in statement):
            continue
        names, values = re.findall(r"\w+", found[2]), [v for v, _ in split(found[4] or "", (",",))]
        for name, value in zip(names, values if len(values) == len(names) else [""] * len(names)):
            composite = COMPOSITE.match(value)
            yield found[1], Parameter(name, found[3] or composite and composite[1] or "None", value, comment)


def type_of(values):
    """Returns the narrowest Go type that holds all the values."""
    kinds = {type(v) for v in values}
    if kinds == {list}:
        return "[]" + type_of([x for v in values for x in v])
    if kinds == {dict}:
        return f"map[{type_of([k for v in values for k in v])}]{type_of([x for v in values for x in v.values()])}"
    if kinds == {int, float}:
        return "float64"
    return {bool: "bool", int: "int", float: "float64", str: "string"}.get(kinds.pop(), "any") if len(kinds) == 1 else "any"


def literal(value, go_type=""):
    """Writes a value, as the given type if it is a list or a dict."""
    if value is None:
        return "nil"
    if isinstance(value, float) and not math.isfinite(value):
        return "math.NaN()" if math.isnan(value) else f"math.Inf({1 if value > 0 else -1})"
    if isinstance(value, (bool, int, float)):
        return json.dumps(value)
    if not isinstance(value, (list, dict)):
        return json.dumps(str(value), ensure_ascii=False).replace("\ufeff", r"\ufeff")
    if go_type in ("", "any", "interface{}"):
        go_type = type_of([value])
    element = go_type.partition("]")[2]
    if isinstance(value, list):
        return go_type + "{" + ", ".join(literal(v, element) for v in value) + "}"
    return go_type + "{" + ", ".join(f"{literal(k)}: {literal(v, element)}" for k, v in value.items()) + "}"


class GoTranslator(Translator):
    # Papermill inspects the parameters cell just before it asks for the code, but does not pass on what was found.
    declared = {}

    @classmethod
    def inspect(cls, parameters_cell):
        cls.declared = {p.name: (keyword, p) for keyword, p in declarations(MAGIC.sub("", parameters_cell["source"]))}
        return [p for _, p in cls.declared.values()]

    @classmethod
    def comment(cls, cmt_str):
        return f"// {cmt_str}".strip()

    @classmethod
    def codify(cls, parameters, comment="Parameters"):
        declared, cls.declared = cls.declared, {}
        lines = [cls.comment(comment)]
        for name, value in parameters.items():
            if name not in declared:
                lines.append(f"var {name} any" if value is None else f"{name} := {literal(value)}")
                continue
            keyword, default = declared[name]
            go_type = "" if default.inferred_type_name == "None" else default.inferred_type_name
            # An assignment keeps the default's type, and the compiler refuses a value that does not fit it.
            target = f"const {name} {go_type}".strip() if keyword == "const" else name
            lines.append(f"{target} = {literal(value, go_type)}")
        return "\n".join(lines) + "\n"


papermill_translators.register("sluice", GoTranslator)
papermill_translators.register("go", GoTranslator)
