"""numba's compiler, made to optimise each kernel once, as a whole program.

Left to itself, numba optimises a helper and makes machine code of it, and does both again for every
function above it, and for every constant that is passed to it.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler, registry, types


class _KernelCode(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole kernel include these."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """LLVM can drop the unused arguments of a function that no other module sees."""
        for function in self.get_defined_functions():
            if function.name.startswith("_ZN") and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _HelperCode(_KernelCode):
    """It is only ever linked into kernels, so it needs no machine code and has no address."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Pipeline(compiler.Compiler):
    def define_pipelines(self) -> Any:
        state = self.state
        kind = _HelperCode if state.flags.no_cpython_wrapper else _KernelCode
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class Compiled(registry.CPUDispatcher):
    """A function as `numba.njit` returns it. `options` are that decorator's."""

    def __init__(self, function: Any, **options: Any) -> None:
        usual = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        super().__init__(function, {}, usual | options, _Pipeline)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """To its callee, a constant is a value like any other."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)
