"""What is particular to gRPC, and that it agrees with HTTP."""

import pytest

from harness.grpc_client import SERVICE, schema
from harness.waiting import PATIENCE_SECONDS

REFLECTION = "grpc.reflection.v1alpha"
SERVING = 1

# These ask Slurm anew, so no two replies are alike. test_waiting.py runs them on both transports.
WAITING = {"WaitJob", "WatchJobs"}
METHODS = sorted(set(schema().pool.FindServiceByName(SERVICE).methods_by_name) - WAITING)
REQUIRED_FIELDS = {
    "GetNode": {"name": "a100-05"},
    "GetJob": {"id": "14"},
    "BatchGetJobs": {"ids": ["7", "17", "seven"]},
    "FindCapacity": {"gpus": 2},
}


def reflect(client, **fields):
    def message_type(name):
        return schema().GetPrototype(schema().pool.FindMessageTypeByName(f"{REFLECTION}.{name}"))

    request = message_type("ServerReflectionRequest")(**fields).SerializeToString()
    rpc = client.channel.stream_stream(f"/{REFLECTION}.ServerReflection/ServerReflectionInfo")
    [reply] = rpc(iter([request]), timeout=PATIENCE_SECONDS)
    return message_type("ServerReflectionResponse").FromString(reply)


@pytest.mark.parametrize("method", METHODS)
def test_both_transports_give_the_same_reply(replay, method):
    fields = REQUIRED_FIELDS.get(method, {})
    assert replay.grpc.call(method, **fields) == replay.http.call(method, **fields)


def test_reflection_lists_the_services_and_describes_them(replay):
    services = reflect(replay.grpc, list_services="").list_services_response.service
    assert {SERVICE, "grpc.health.v1.Health"} <= {service.name for service in services}
    files = reflect(replay.grpc, file_containing_symbol=SERVICE).file_descriptor_response
    assert b"ListGpuModels" in files.file_descriptor_proto[0]


@pytest.mark.parametrize("service", ["", SERVICE])
def test_health(replay, service):
    reply = replay.grpc.call("Check", "grpc.health.v1.Health", service=service)
    assert reply == {"status": SERVING}
