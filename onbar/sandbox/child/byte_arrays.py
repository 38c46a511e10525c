"""Copies bytes into and out of QuickJS's Uint8Arrays. The binding carries none, and base64 takes time."""

import ctypes
import sys

import _quickjs

_OBJECT_TAG = -1


class _Value(ctypes.Structure):
    _fields_ = (("pointer", ctypes.c_void_p), ("tag", ctypes.c_int64))


class _Wrapper(ctypes.Structure):
    """The binding's `Object`, after Python's own head."""

    _fields_ = (("owner", ctypes.c_size_t), ("value", _Value))


class ByteArrays:
    def __init__(self, context: _quickjs.Context) -> None:
        self._owner = id(context)
        # The binding's Context holds the engine's runtime, and then its context.
        self._context = (ctypes.c_void_p * 2).from_address(id(context) + object.__basicsize__)[1]
        self._locate = getattr(ctypes.PyDLL(_quickjs.__file__), "JS_GetUint8Array", None)
        if self._locate:
            self._locate.restype = ctypes.c_void_p
            self._locate.argtypes = (ctypes.c_void_p, ctypes.POINTER(ctypes.c_size_t), _Value)
        self.least = 4096 if self._locate and sys.maxsize > 2**32 else 2**31 - 1
        """Fewer bytes go as base64, and so do all where the build does not export the function."""

    def write(self, array: _quickjs.Object, data: bytes) -> None:
        address, size = self._span(array)
        ctypes.memmove(address, data, min(size, len(data)))

    def read(self, array: _quickjs.Object) -> bytes:
        return ctypes.string_at(*self._span(array))

    def _span(self, array: _quickjs.Object) -> tuple[int, int]:
        wrapper, size = _Wrapper.from_address(id(array) + object.__basicsize__), ctypes.c_size_t()
        is_known = (wrapper.owner, wrapper.value.tag) == (self._owner, _OBJECT_TAG)
        if not (is_known and self._locate and (address := self._locate(self._context, size, wrapper.value))):
            raise RuntimeError("this version of quickjs-ng is not one that onbar supports")
        return address, size.value
