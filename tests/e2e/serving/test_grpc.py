"""What is particular to gRPC."""

import pytest

from harness.grpc_client import SERVICE, schema
from harness.waiting import PATIENCE_SECONDS, wait_until

REFLECTION = "grpc.reflection.v1alpha"
HEALTH = "grpc.health.v1.Health"
SERVING, NOT_SERVING = 1, 2


def reflect(client, **fields):
    def message_type(name):
        return schema().GetPrototype(schema().pool.FindMessageTypeByName(f"{REFLECTION}.{name}"))

    request = message_type("ServerReflectionRequest")(**fields).SerializeToString()
    rpc = client.channel.stream_stream(f"/{REFLECTION}.ServerReflection/ServerReflectionInfo")
    [reply] = rpc(iter([request]), timeout=PATIENCE_SECONDS)
    return message_type("ServerReflectionResponse").FromString(reply)


def test_reflection_describes_every_service_that_it_lists(replay):
    listed = reflect(replay.grpc, list_services="").list_services_response.service
    assert {SERVICE, HEALTH} <= {service.name for service in listed}
    for service in listed:
        files = reflect(replay.grpc, file_containing_symbol=service.name).file_descriptor_response
        assert service.name.rpartition(".")[2].encode() in b"".join(files.file_descriptor_proto)


@pytest.mark.parametrize("service", ["", SERVICE])
def test_health_follows_readiness(slurm, monitor, service):
    def health():
        return daemon.grpc.call("Check", HEALTH, service=service)["status"]

    slurm.fail()
    daemon = monitor("--max-age", "1s").wait_tried()
    assert health() == NOT_SERVING
    slurm.recover()
    wait_until(lambda: health() == SERVING, "health")
    slurm.fail()
    wait_until(lambda: health() == NOT_SERVING, "the withdrawal of the data")
