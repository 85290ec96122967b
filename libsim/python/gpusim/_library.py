"""The library as cffi opens it, and its conventions for errors, text, ownership and structs."""
from __future__ import annotations

import os
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Mapping, Union

import cffi

from gpusim import _headers

FilePath = Union[str, "os.PathLike[str]"]


class Error(Exception):
    """An input cannot be read or is wrong. The message says where, why and what to do."""


class PolicyError(Error):
    """A policy, or the caller of a Simulation, did what cannot be done."""


class Doubt(UserWarning):
    """Something in the inputs or the replay could change a decision."""


def _open_library() -> Any:
    """That of the same installation or build; if the module was moved alone, the system's."""
    places = [_HERE / folder / "libgpusim.so.0" for folder in ("../..", _headers.LIBRARY_FOLDER)]
    return ffi.dlopen(str(next(filter(os.path.exists, map(os.path.normpath, places)), "libgpusim.so.0")))


_HERE = Path(__file__).parent.absolute()
EXAMPLES = Path(os.path.normpath(_HERE / _headers.EXAMPLES_FOLDER))

ffi: Any = cffi.FFI()
ffi.cdef(_headers.DECLARATIONS)
lib: Any = _open_library()


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function that takes a GError last, and raises that."""
    error = ffi.new("GError **")
    result = function(*arguments, error)
    if not error[0]:
        return result
    cause = ffi.gc(error[0], lib.g_error_free)
    raise (PolicyError if cause.code == lib.GPUSIM_ERROR_POLICY else Error)(text_of(cause.message))


def owned(pointer: Any, free: Callable[[Any], object], *needs: object) -> Any:
    """The pointer, freed with its last reference. What it `needs` lives until then."""
    return ffi.gc(pointer, lambda pointer, needs=needs: free(pointer))


def text_of(pointer: Any) -> str:
    return str(ffi.string(pointer), "utf-8", "replace")


def items_of(array: Any) -> Iterator[Any]:
    """Those of an array that ends with NULL."""
    while array[0]:
        yield array[0]
        array += 1


def c_text(text: FilePath | None) -> Any:
    return ffi.new("char[]", os.fsencode(text)) if text is not None else ffi.NULL


def c_texts(texts: Iterable[FilePath]) -> Any:
    """An array that ends with NULL, and keeps its texts alive."""
    items = [c_text(text) for text in texts]
    return owned(ffi.new("const char *[]", [*items, ffi.NULL]), lambda _: None, items)


def c_structs(struct: str, rows: Iterable[Mapping[str, Any]]) -> Any:
    """An array of structs with their `size` set, which keeps their texts alive. An empty text is NULL."""
    values = [{name: c_text(value or None) if isinstance(value, str) else value
               for name, value in {**row, "size": ffi.sizeof(struct)}.items()} for row in rows]
    return owned(ffi.new(struct + "[]", values), lambda _: None, values)


@lru_cache(maxsize=None)
def _members_of(struct: str) -> list[tuple[str, Callable[[Any], Any]]]:
    readers: dict[Any, Callable[[Any], Any]] = {
        ffi.typeof("const char *"): text_of, ffi.typeof("gboolean"): bool, ffi.typeof("double"): float}
    return [(name, readers.get(member.type, int)) for name, member in ffi.typeof(struct).fields[1:]]


def read_struct(struct: str, getter: Any, *arguments: Any) -> dict[str, Any] | None:
    """The members of a struct that the getter takes last and fills in, or None if it returns FALSE."""
    filled = ffi.new(struct + " *", [ffi.sizeof(struct)])
    if getter(*arguments, filled) == 0:
        return None
    return {name: read(getattr(filled, name)) for name, read in _members_of(struct)}


def take_warnings(diagnostics: Any) -> list[str]:
    """Their sentences. The serious ones are also issued as a Doubt."""
    for each in items_of(diagnostics):
        if each.weight >= lib.GPUSIM_WEIGHT_SERIOUS:
            warnings.warn(text_of(each.text), Doubt, stacklevel=4)
    return [text_of(each.text) for each in items_of(diagnostics)]
