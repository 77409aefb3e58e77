"""Shows a protobuf message as plain Python, in which an unknown value is None and never 0."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any, cast

from slurmlens import schema

if TYPE_CHECKING:
    from slurmlens.messages import Snapshot

# The fields that were asked for, each with its own mask. None is all of them, and the key OTHERS all that are not named.
Mask = dict[str, Any] | None
OTHERS = ""

_CLASSES: dict[str, type[Message]] = {}


class Field:
    """Converts a field when it is first read, and leaves the value in the message."""

    def __init__(self, message: str, name: str) -> None:
        self._message = message
        self._name = name

    @functools.cached_property
    def _read(self) -> Callable[[Any, Any, Mask], Any]:
        return _reader(schema.class_of(self._message).DESCRIPTOR.fields_by_name[self._name])

    def __get__(self, message: Message | None, _: type) -> Any:
        if message is None:
            return self
        name, mask = self._name, message._mask
        if not message._has(name):
            raise AttributeError(f"{self._message}.{name} was left out by `fields`")
        value = message.__dict__[name] = self._read(message._raw, message._snapshot, mask and mask.get(name))
        return value


class Message:
    """A read-only reply, or a part of one. Each annotation of a subclass is a field."""

    _raw: Any
    _snapshot: Any
    _mask: Mask

    def __init_subclass__(cls) -> None:
        _CLASSES.setdefault(cls.__name__, cls)
        for name in inspect.get_annotations(cls):
            setattr(cls, name, Field(cls.__name__, name))

    def __init__(self, raw: Any, snapshot: Any, mask: Mask) -> None:
        values = self.__dict__
        values["_raw"], values["_snapshot"], values["_mask"] = raw, snapshot, mask

    @property
    def snapshot(self) -> Snapshot:
        """How old the reply is that this came in, and its warnings."""
        return cast("Snapshot", _CLASSES["Snapshot"](self._snapshot, self._snapshot, None))

    def to_dict(self) -> dict[str, Any]:
        """The fields that are known and were asked for, with messages as dicts too."""
        return {name: _plain(value) for name, value in self._items()}

    def _has(self, name: str) -> bool:
        return self._mask is None or name in self._mask or OTHERS in self._mask

    def _items(self) -> list[tuple[str, Any]]:
        names = [field.name for field in self._raw.DESCRIPTOR.fields]
        values = [(name, getattr(self, name)) for name in names if self._has(name)]
        return [(name, value) for name, value in values if value is not None]

    if not TYPE_CHECKING:  # A type checker would allow any name.

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is read-only")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and bool(self._raw == other._raw)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._items() if value not in ("", [], {}))
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self).__name__, self._raw.SerializeToString(), self._snapshot.SerializeToString(), self._mask)


class Aged(Message):
    """What Snapshot adds to its fields."""

    if TYPE_CHECKING:
        collected_at: datetime | None

    @property
    def age_seconds(self) -> float | None:
        """The time since `collected_at`, by this machine's clock."""
        return None if self.collected_at is None else (datetime.now(timezone.utc) - self.collected_at).total_seconds()


def wrap_reply(reply: Any, request: Any) -> Any:
    return _CLASSES[reply.DESCRIPTOR.name](reply, reply.snapshot, _mask_of(reply.DESCRIPTOR, getattr(request, "fields", "")))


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


def _converter(message: Any) -> Callable[[Any, Any, Mask], Any]:
    """For values of this descriptor, which is None for a scalar."""
    if message is None:
        return lambda value, *_: value
    if message.name == "Timestamp":
        return lambda value, *_: value.ToDatetime(timezone.utc)
    return _CLASSES[message.name]


def _reader(field: Any) -> Callable[[Any, Any, Mask], Any]:
    name = field.name
    if field.message_type and field.message_type.GetOptions().map_entry:
        convert = _converter(field.message_type.fields_by_name["value"].message_type)
        return lambda raw, snapshot, _: {key: convert(item, snapshot, None) for key, item in getattr(raw, name).items()}
    convert = _converter(field.message_type)
    if schema.is_repeated(field):
        return lambda raw, snapshot, mask: [convert(item, snapshot, mask) for item in getattr(raw, name)]
    if field.message_type or field.containing_oneof:
        return lambda raw, snapshot, mask: convert(getattr(raw, name), snapshot, mask) if raw.HasField(name) else None
    return lambda raw, _, __: getattr(raw, name)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, Message) else value


def _unpickle(name: str, raw: bytes, snapshot: bytes, mask: Mask) -> Any:
    return _CLASSES[name](schema.class_of(name).FromString(raw), schema.class_of("Snapshot").FromString(snapshot), mask)
