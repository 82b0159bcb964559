"""numba's compiler, made to do each piece of work once.

Left to itself, numba optimises a function and makes machine code of it, and does both again for
every function above it, and for every constant that is passed to it. Here a function either has
machine code of its own, which its callers share, or is optimised only as a part of its callers.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler, registry, typed_passes, types, untyped_passes

from phonology.collector import collector_paused

Callees = dict[str, tuple[str, Any]]  # by symbol: a function's name, and its arguments' types

# The functions that have machine code of their own, and the code that this process holds.
_functions: dict[str, "Function"] = {}
_symbols: Callees = {}
_libraries: set[Any] = set()

# The passes that see to comprehensions, array expressions and the freeing of arrays.
_FOR_ALLOCATING = (
    untyped_passes.InlineClosureLikes,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
)


class Code(codegen.JITCodeLibrary):
    """Machine code that calls ours, where numba's would hold a copy."""

    def add_linking_library(self, library: Any) -> None:
        if library not in _libraries:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module include these."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # LLVM can drop the unused arguments of a function that no other module sees.
        for function in self.get_defined_functions():
            if function.name.startswith("_ZN") and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        self._run_passes()

    def _run_passes(self, **options: Any) -> None:
        passes, builder = self._codegen._module_pass_manager(**options)
        passes.run(self._final_module, builder)


class ScalarCode(Code):
    """Loops of a few turns are slower to compile and to run if they are vectorised."""

    def _run_passes(self, **options: Any) -> None:
        super()._run_passes(loop_vectorize=False, slp_vectorize=True)


class AllocatingCode(Code):
    """numba's own passes take the counting of references out of its loops."""

    _optimize_functions = codegen.JITCodeLibrary._optimize_functions
    _optimize_final_module = codegen.JITCodeLibrary._optimize_final_module


class Part(Code):
    """Code that is only ever copied into other code, and so has no address."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class Function(registry.CPUDispatcher):
    """What `numba.njit` returns, for one `kind` of code. `options` are that decorator's."""

    def __init__(self, function: Any, kind: type[Code], **options: Any) -> None:
        class Pipeline(compiler.Compiler):
            def define_pipelines(self) -> Any:
                self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
                self.state.library.enable_object_caching()
                (pipeline,) = super().define_pipelines()
                if kind is not AllocatingCode:
                    pipeline.passes = [p for p in pipeline.passes if p[0] not in _FOR_ALLOCATING]
                    pipeline.finalize()
                return [pipeline]

        options |= {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        super().__init__(function, {}, options | {"_nrt": kind is AllocatingCode}, Pipeline)
        self.name, self.kind = f"{function.__module__}.{function.__qualname__}", kind
        if kind is not Part:
            _functions[self.name] = self

    @collector_paused()
    def compile(self, sig: Any) -> Any:
        return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """To its callee, a constant is a value like any other."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, result: Any) -> None:
        super().add_overload(result)
        if self.kind is not Part:
            _symbols[result.fndesc.mangled_name] = self.name, result.signature.args
            _libraries.add(result.library)


def callees(result: Any) -> Callees:
    """The machine code that a newly compiled function calls."""
    called = (each.name for each in result.library._final_module.functions if each.is_declaration)
    return {symbol: _symbols[symbol] for symbol in called if symbol in _symbols}


def link(called: Callees) -> None:
    """Load or compile some functions, under the symbols that they had in another process."""
    for symbol, (name, arguments) in called.items():
        _functions[name].compile(arguments)
        result: Any = _functions[name].overloads[arguments]
        llvm.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))
