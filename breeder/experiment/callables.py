"""Settings that name a function, as `module:function` or `module:function(keyword=value)`."""

import ast
import inspect
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any

from breeder.experiment import user_modules
from breeder.experiment.given_functions import GIVEN, name_of
from phonology.errors import InputError, located

# The settings that may name a function, and what the loop passes to it.
PARAMETERS = {
    "selection": ("individuals", "k"),
    "survive": ("individuals", "k"),
    "partner": ("breeders",),
    "mate": ("first", "second"),
    "mutate": ("individual",),
    "evaluate": ("individual",),
}


def named_code(settings: object) -> dict[str, str]:
    """The settings that name a function, other than one that this process was given."""
    values = {setting: getattr(settings, setting, None) or "" for setting in PARAMETERS}
    return {key: text for key, text in values.items() if ":" in text and _bare(text) not in GIVEN}


def digests_of_code(settings: object, folder: Path) -> dict[str, str]:
    """For each named function, a digest of the files that it comes from. Nothing is imported."""
    return {
        f"the code of {name}": digest
        for name in map(_bare, named_code(settings).values())
        if "@" not in name
        if (digest := user_modules.digest_of(name.partition(":")[0].strip(), folder))
    }


def load_function(
    setting: str, text: str, folder: Path
) -> tuple[Callable[..., Any], dict[str, Any]]:
    """A setting's function and its keywords. The module may be in `folder` or the working one."""
    with located(f"{setting} = {text!r}"):
        name, keywords = _parse(text)
        function = GIVEN[name] if name in GIVEN else _imported(name, folder)
        if not callable(function):
            raise InputError("it is not a function.")
        _check_call(function, name, PARAMETERS[setting], keywords)
    return function, keywords


def _imported(name: str, folder: Path) -> Any:
    module, _, attribute = map(str.strip, name.partition(":"))
    attribute, _, digest = attribute.partition("@")
    remedy = "This function was given from Python, so give it again."
    if digest and module == "__main__":
        raise InputError(remedy)
    try:
        function = attrgetter(attribute)(user_modules.import_module(module, folder))
    except (ImportError, AttributeError, SyntaxError, ValueError, TypeError) as error:
        problem = f"it cannot be loaded: {str(error).rstrip('.')}."
        raise InputError(remedy if digest else problem) from None
    if digest and name_of(function) != name:
        raise InputError(f"{module} now has another {attribute}. {remedy}")
    return function


def _bare(text: str) -> str:
    return text.partition("(")[0].strip()


def _parse(text: str) -> tuple[str, dict[str, Any]]:
    name, bracket, arguments = text.partition("(")
    try:
        call = ast.parse(f"f({arguments if bracket else ')'}", mode="eval").body
        if ":" in name and isinstance(call, ast.Call) and not call.args:
            return name.strip(), {str(each.arg): _literal(each.value) for each in call.keywords}
    except (SyntaxError, ValueError):
        pass
    raise InputError("write module:function, or module:function(size=3, kind='text').")


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in ("true", "false"):  # as TOML spells them
        return node.id == "true"
    return ast.literal_eval(node)


def _check_call(
    function: Callable[..., Any], name: str, passed: tuple[str, ...], keywords: dict[str, Any]
) -> None:
    passed = tuple(parameter for parameter in passed if parameter not in keywords)
    signature = inspect.signature(function)
    try:
        signature.bind(*passed, **keywords)
    except TypeError as error:
        how = "by functools.partial" if "@" in name else f"as in {name}(keyword=value)"
        raise InputError(
            f"{error}. The function takes {signature}, and the loop passes {' and '.join(passed)}. "
            f"Give the rest {how}."
        ) from None
