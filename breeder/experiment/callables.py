"""Settings that name a function, as `module:function` or `module:function(keyword=value)`."""

import ast
import contextlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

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
    """The settings that name a function. Nothing is imported."""
    values = {setting: getattr(settings, setting, None) for setting in PARAMETERS}
    return {setting: text for setting, text in values.items() if text and ":" in text}


def load_function(
    setting: str, text: str, folder: Path
) -> tuple[Callable[..., Any], dict[str, Any]]:
    """A setting's function and its keywords. The module may be in `folder` or the working one."""
    with located(f"{setting} = {text!r}"):
        name, keywords = _parse(text)
        with contextlib.ExitStack() as stack:
            for place in (str(folder), str(Path.cwd())):
                sys.path.append(place)
                stack.callback(sys.path.remove, place)
            try:
                function = pkgutil.resolve_name(name)
            except (ImportError, AttributeError, SyntaxError, ValueError) as error:
                raise InputError(f"it cannot be loaded: {error}.") from None
        if not callable(function):
            raise InputError("it is not a function.")
        _check_call(function, name, PARAMETERS[setting], keywords)
    return function, keywords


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
        raise InputError(
            f"{error}. The function takes {signature}, and the loop passes {' and '.join(passed)}. "
            f"Give the rest as in {name}(keyword=value)."
        ) from None
