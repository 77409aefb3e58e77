"""Protobuf's classes for the API, in a pool of their own so that a program's stubs do not clash with them."""

import functools
from collections.abc import Mapping
from datetime import datetime
from importlib import resources
from typing import Any

from slurmlens.errors import InvalidArgument

PACKAGE = "slurmlens.v1"


@functools.cache
def _pool() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool

    pool: Any = descriptor_pool.DescriptorPool()
    image = resources.files("slurmlens").joinpath("schema.binpb").read_bytes()
    for file in descriptor_pb2.FileDescriptorSet.FromString(image).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool


@functools.cache
def class_of(name: str) -> Any:
    from google.protobuf import message_factory

    factory: Any = message_factory
    descriptor = _pool().FindMessageTypeByName(f"{PACKAGE}.{name}")
    if hasattr(factory, "GetMessageClass"):  # From protobuf 4.22.
        return factory.GetMessageClass(descriptor)
    return factory.MessageFactory(_pool()).GetPrototype(descriptor)


def is_repeated(field: Any) -> bool:
    # Protobuf 7 has only the first, and those before 6.31 only the second.
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == field.LABEL_REPEATED)


def make_request(method: str, arguments: Mapping[str, Any]) -> Any:
    request = class_of(f"{method}Request")()
    for name, value in arguments.items():
        try:
            if value is not None:
                _set(request, request.DESCRIPTOR.fields_by_name[name], value)
        except (TypeError, ValueError, OverflowError) as error:
            raise InvalidArgument(f"{name}: cannot be {value!r}: {error}") from None
    return request


def _set(request: Any, field: Any, value: Any) -> None:
    if is_repeated(field):
        # Read as a sequence, "12" would be the jobs 1 and 2.
        getattr(request, field.name).extend([value] if isinstance(value, str) else list(value))
    elif field.message_type is None:
        setattr(request, field.name, value)
    elif isinstance(value, datetime):
        getattr(request, field.name).FromMicroseconds(round(value.timestamp() * 1e6))
    else:
        raise TypeError("a time is a datetime")
