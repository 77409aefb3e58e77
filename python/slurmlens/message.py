"""Shows a protobuf message as plain Python, in which an unknown value is None and never 0."""

from __future__ import annotations

import functools
from collections.abc import Callable
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

from slurmlens import schema

if TYPE_CHECKING:
    from slurmlens.messages import Snapshot

# The fields that were asked for, each with its own mask. None is all of them, and the key OTHERS all that are not named.
Mask = dict[str, Any] | None
OTHERS = ""

_CLASSES: dict[str, type[Message]] = {}


class Message:
    """A read-only reply, or a part of one. A field is converted when it is read."""

    _raw: Any
    _snapshot: Any
    _mask: Mask

    def __init_subclass__(cls) -> None:
        _CLASSES.setdefault(cls.__name__, cls)

    def __init__(self, raw: Any, snapshot: Any, mask: Mask) -> None:
        vars(self).update(_raw=raw, _snapshot=snapshot, _mask=mask)

    @property
    def snapshot(self) -> Snapshot:
        """How old the reply is that this came in, and its warnings."""
        snapshot: Snapshot = _convert(self._snapshot, self._snapshot, None)
        return snapshot

    def to_dict(self) -> dict[str, Any]:
        """The fields that are known and were asked for, with messages as dicts too."""
        return {name: _plain(value) for name, value in self._items()}

    def _has(self, name: str) -> bool:
        return self._mask is None or name in self._mask or OTHERS in self._mask

    def _items(self) -> list[tuple[str, Any]]:
        values = [(name, getattr(self, name)) for name in _readers(type(self).__name__) if self._has(name)]
        return [(name, value) for name, value in values if value is not None]

    if not TYPE_CHECKING:  # A type checker would take any name for a field.

        def __getattr__(self, name):
            read = _readers(type(self).__name__).get(name)
            if read is None:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            if not self._has(name):
                raise AttributeError(f"{type(self).__name__}.{name} was left out by `fields`")
            value = vars(self)[name] = read(self._raw, self._snapshot, self._mask and self._mask.get(name))
            return value

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is read-only")

    def __dir__(self) -> list[str]:
        return [*filter(self._has, _readers(type(self).__name__)), "snapshot", "to_dict"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and bool(self._raw == other._raw)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._items() if value not in ("", [], {}))
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self).__name__, self._raw.SerializeToString(), self._snapshot.SerializeToString(), self._mask)


class Aged(Message):
    """What Snapshot adds to its fields."""

    collected_at: datetime | None

    @property
    def age_seconds(self) -> float | None:
        """The time since `collected_at`, by this machine's clock."""
        return None if self.collected_at is None else (datetime.now(timezone.utc) - self.collected_at).total_seconds()


def wrap_reply(reply: Any, request: Any) -> Any:
    return _convert(reply, reply.snapshot, _mask_of(reply.DESCRIPTOR, getattr(request, "fields", "")))


def _mask_of(reply: Any, fields: str) -> Mask:
    """The daemon leaves out what `fields` does not name, and protobuf would read some of that as 0."""
    mask: dict[str, Any] = {}
    # A whole message overrides its parts, so the longest paths go first.
    for path in sorted(filter(None, map(str.strip, fields.split(","))), key=len, reverse=True):
        *parents, last = path.split(".")
        level = mask
        for name in parents:
            level = level.setdefault(name, {})
        level[last] = None
    if not mask:
        return None
    items = next(field for field in reply.fields if schema.is_repeated(field))
    return {OTHERS: None, items.name: {OTHERS: None, "job": mask} if items.message_type.name == "JobResult" else mask}


def _convert(value: Any, snapshot: Any, mask: Mask) -> Any:
    if isinstance(value, (str, int, float)):
        return value
    if value.DESCRIPTOR.name == "Timestamp":
        return value.ToDatetime(timezone.utc)
    return _CLASSES[value.DESCRIPTOR.name](value, snapshot, mask)


@functools.cache
def _readers(message: str) -> dict[str, Callable[[Any, Any, Mask], Any]]:
    return {field.name: _reader(field) for field in schema.class_of(message).DESCRIPTOR.fields}


def _reader(field: Any) -> Callable[[Any, Any, Mask], Any]:
    name = field.name
    if field.message_type and field.message_type.GetOptions().map_entry:
        return lambda raw, snapshot, _: {key: _convert(item, snapshot, None) for key, item in getattr(raw, name).items()}
    if schema.is_repeated(field):
        return lambda raw, snapshot, mask: [_convert(item, snapshot, mask) for item in getattr(raw, name)]
    if field.message_type or field.containing_oneof:
        return lambda raw, snapshot, mask: _convert(getattr(raw, name), snapshot, mask) if raw.HasField(name) else None
    return lambda raw, _, __: getattr(raw, name)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, Message) else value


def _unpickle(name: str, raw: bytes, snapshot: bytes, mask: Mask) -> Any:
    return _convert(schema.class_of(name).FromString(raw), schema.class_of("Snapshot").FromString(snapshot), mask)
