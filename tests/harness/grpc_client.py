"""The API over gRPC, with messages compiled from proto/ on first use."""

import contextlib
import functools
import subprocess
import tempfile

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from harness.api import Api, ApiError
from harness.paths import ROOT
from harness.waiting import PATIENCE_SECONDS

SERVICE = "slurmlens.v1.Slurmlens"


@functools.cache
def schema():
    """A factory for the messages of slurmlens, and of gRPC's health and reflection."""
    with tempfile.NamedTemporaryFile() as image:
        subprocess.run(
            [
                "protoc",
                f"--proto_path={ROOT / 'proto'}",
                "--proto_path=/usr/share/grpc-proto",
                "--include_imports",
                f"--descriptor_set_out={image.name}",
                "slurmlens/v1/slurmlens.proto",
                "grpc/health/v1/health.proto",
                "grpc/reflection/v1alpha/reflection.proto",
            ],
            check=True,
        )
        files = descriptor_pb2.FileDescriptorSet.FromString(image.read()).file
    pool = descriptor_pool.DescriptorPool()
    for file in files:
        pool.AddSerializedFile(file.SerializeToString())
    return message_factory.MessageFactory(pool)


def from_plain(descriptor, fields):
    """A request from the fields that the HTTP client takes, in which a time is text."""
    times = {name: value for name, value in fields.items() if descriptor.fields_by_name[name].message_type}
    request = schema().GetPrototype(descriptor)(**{name: fields[name] for name in fields.keys() - times.keys()})
    for name, text in times.items():
        getattr(request, name).FromJsonString(text)
    return request


def to_plain(value):
    """A message as the HTTP API writes it: zeros present, unknowns absent, integers as numbers."""
    if not hasattr(value, "DESCRIPTOR"):
        return value
    if value.DESCRIPTOR.full_name == "google.protobuf.Timestamp":
        return value.ToJsonString()
    plain = {}
    for field in value.DESCRIPTOR.fields:
        content = getattr(value, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            plain[field.name] = {key: to_plain(item) for key, item in content.items()}
        elif field.label == field.LABEL_REPEATED:
            plain[field.name] = [to_plain(item) for item in content]
        elif not (field.message_type or field.containing_oneof) or value.HasField(field.name):
            plain[field.name] = to_plain(content)
    return plain


@contextlib.contextmanager
def api_errors():
    try:
        yield
    except grpc.RpcError as error:
        raise ApiError(error.code().name, error.details()) from None


class GrpcClient(Api):
    """One connection. `address` is HOST:PORT or unix:PATH; `deadline` is each call's, in seconds."""

    def __init__(self, address, deadline=PATIENCE_SECONDS, options=(), token=None, tls=None):
        self.address = address
        self.deadline = deadline
        own = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.metadata = [("authorization", f"Bearer {token}")] if token else []
        if tls:
            credentials = grpc.ssl_channel_credentials(*(file and file.read_bytes() for file in tls))
            self.channel = grpc.secure_channel(address, credentials, [*own, *options])
        else:
            self.channel = grpc.insecure_channel(address, [*own, *options])

    def close(self):
        self.channel.close()

    def call(self, method, service=SERVICE, /, **fields):
        return self.begin(method, service, **fields)()

    def begin(self, method, service=SERVICE, /, **fields):
        rpc, request = self._prepare(self.channel.unary_unary, service, method, fields)
        future = rpc.future(request, timeout=self.deadline, metadata=self.metadata)

        def outcome():
            with api_errors():
                return to_plain(future.result())

        return outcome

    @contextlib.contextmanager
    def watch(self, method="WatchJobs", /, **fields):
        rpc, request = self._prepare(self.channel.unary_stream, SERVICE, method, fields)
        stream = rpc(request, timeout=self.deadline, metadata=self.metadata)

        def messages():
            with api_errors():
                yield from map(to_plain, stream)

        try:
            yield messages()
        finally:
            stream.cancel()

    @staticmethod
    def _prepare(kind, service, method, fields):
        descriptor = schema().pool.FindServiceByName(service).methods_by_name[method]
        request = from_plain(descriptor.input_type, fields)
        reply_type = schema().GetPrototype(descriptor.output_type)
        rpc = kind(f"/{service}/{method}", response_deserializer=reply_type.FromString)
        return rpc, request.SerializeToString()
