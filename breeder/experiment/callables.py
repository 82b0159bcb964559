"""Settings that name a function, as `module:function` or `module:function(keyword=value)`.

One that is given from Python is named `module:function@digest`. The digest tells two lambdas apart,
and a function from its next version in a notebook, so that neither is resumed with the other.
"""

import ast
import contextlib
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from breeder.experiment.user_modules import digest_of, import_module, is_library
from phonology.errors import InputError, located

Function = Callable[..., Any]

GIVEN: dict[str, Function] = {}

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
        if (digest := digest_of(name.partition(":")[0].strip(), folder))
    }


def load_function(setting: str, text: str, folder: Path) -> tuple[Function, dict[str, Any]]:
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
        function = attrgetter(attribute)(import_module(module, folder))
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
    function: Function, name: str, passed: tuple[str, ...], keywords: dict[str, Any]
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


def name_of(function: Function) -> str:
    """What a setting says in place of a function.

    >>> import heapq
    >>> name_of(partial(heapq.nlargest, n=3))
    'heapq:nlargest(n=3)'
    """
    if isinstance(function, partial) and not function.args and _is_literal(function.keywords):
        keywords = ", ".join(f"{key}={value!r}" for key, value in function.keywords.items())
        return f"{name_of(function.func)}({keywords})"
    inner = function.func if isinstance(function, partial) else function
    module = getattr(inner, "__module__", None) or "__main__"
    own = getattr(inner, "__name__", type(inner).__name__)
    name = f"{module}:{own}"
    if not (is_library(module) and getattr(sys.modules.get(module), own, None) is function):
        makeup = repr(list(_makeup(function, set(), [])))
        name += "@" + hashlib.sha256(makeup.encode()).hexdigest()[:10]
        GIVEN[name] = function
    return name


def packed(mentions: bytes) -> bytes:
    """For another process: the functions whose names are among some bytes."""
    import cloudpickle

    functions = {name: function for name, function in GIVEN.items() if name.encode() in mentions}
    modules = {name.partition(":")[0] for name in functions} & sys.modules.keys()
    with contextlib.ExitStack() as stack:
        # By name, a worker would import the file, which may be out of its reach or edited since.
        for module in modules - cloudpickle.list_registry_pickle_by_value():
            if not is_library(module):
                cloudpickle.register_pickle_by_value(sys.modules[module])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[module])
        try:
            return bytes(cloudpickle.dumps(functions))
        except Exception as error:
            raise InputError(f"{', '.join(functions)} cannot go to a worker: {error}.") from error


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False


def _makeup(value: Any, enclosing: set[int], met: list[FunctionType]) -> Iterator[object]:
    """All that decides what a function does, in terms that are the same in the next process."""
    if isinstance(value, FunctionType) and value in met:
        yield [met.index(value)]
    elif isinstance(value, ModuleType) or id(value) in enclosing:
        yield getattr(value, "__name__", "")
    elif (parts := _parts(value)) is not None:
        if isinstance(value, FunctionType):
            met.append(value)
        yield type(value).__name__
        for part in parts:
            yield from _makeup(part, enclosing | {id(value)}, met)
    elif isinstance(value, str | bytes | int | float | None):
        yield value
    else:
        import joblib

        try:
            yield joblib.hash(value)
        except Exception:  # It does not pickle.
            yield repr(value)


def _parts(value: Any) -> list[Any] | None:
    match value:
        case list() | tuple():
            return list(value)
        case dict():
            return [*value, *value.values()]
        case frozenset():
            return sorted(value, key=repr)
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case CodeType():
            return [value.co_code, value.co_names, value.co_consts]
        case FunctionType():
            held = [cell.cell_contents for cell in value.__closure__ or ()]
            if is_library(value.__module__ or "__main__"):
                return [value.__module__, value.__qualname__, held]
            used = [value.__globals__.get(name) for name in _names(value.__code__)]
            return [value.__code__, value.__defaults__, value.__kwdefaults__, held, used]
    kind = value if isinstance(value, type) else type(value)
    if is_library(kind.__module__):
        return None
    methods = [each for each in vars(kind).values() if isinstance(each, FunctionType)]
    return [methods, {} if value is kind else getattr(value, "__dict__", {})]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
