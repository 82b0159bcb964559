"""A call as it is sent to a process that knows nothing of this one."""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from breeder.experiment import callables
from phonology.errors import IN_COMMAND


class Parcel:
    """It takes along the functions that its settings name, and where the user's modules are."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        import cloudpickle

        self._call = cloudpickle.dumps((function, arguments))
        self._functions = callables.packed(self._call)
        self._home, self._in_command = str(Path.cwd()), IN_COMMAND.get()

    def __call__(self) -> Any:
        sys.path.append(self._home)
        try:
            IN_COMMAND.set(self._in_command)
            callables.GIVEN.update(pickle.loads(self._functions))
            function, arguments = pickle.loads(self._call)
            return function(*arguments)
        finally:
            sys.path.remove(self._home)
