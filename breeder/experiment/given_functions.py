"""Functions that are given from Python, each under a name that settings can hold and save.

The name is `module:function@digest`. The digest tells two lambdas apart, and a function from its
next version in a notebook, so that neither is resumed with the other.
"""

import ast
import contextlib
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from breeder.experiment.user_modules import is_library
from phonology.errors import InputError

Function = Callable[..., Any]

GIVEN: dict[str, Function] = {}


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
