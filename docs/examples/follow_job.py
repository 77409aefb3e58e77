#!/usr/bin/python3
"""Follows a Slurm job to its end, and exits with 0 if it succeeded. See docs/guides/programmer.md.

usage: follow_job.py ADDRESS JOB_ID
"""

import sys

import grpc
from slurmlens.v1 import slurmlens_pb2 as pb
from slurmlens.v1.slurmlens_pb2_grpc import SlurmlensStub


def wait(slurmlens, job_id, until):
    while True:
        request = pb.WaitJobRequest(id=job_id, until=until, timeout_seconds=600)
        reply = slurmlens.WaitJob(request, timeout=660)
        if reply.reached:
            return reply.job


def follow(slurmlens, job_id):
    job = slurmlens.GetJob(pb.GetJobRequest(id=job_id), timeout=30).job
    if job.phase == "PENDING":
        print(f"{job.id} waits: {job.explanation}", flush=True)
        wait(slurmlens, job_id, "started")

    job = slurmlens.GetJob(pb.GetJobRequest(id=job_id, detail=True), timeout=30).job
    for role in job.roles:
        for replica in role.replicas:
            # An unknown value is absent, and would read as 0.
            gpus = replica.gpus if replica.HasField("gpus") else "?"
            print(f"{role.name}[{replica.id}] on {replica.node or '?'}: {gpus} GPUs", flush=True)

    job = wait(slurmlens, job_id, "finished")
    exit_code = job.exit_code if job.HasField("exit_code") else "?"
    print(f"{job.id} ended: {job.state}, exit code {exit_code}")
    return job.phase == "SUCCEEDED"


def main(address, job_id):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            return 0 if follow(SlurmlensStub(channel), job_id) else 1
        except grpc.RpcError as error:
            print(f"{error.code().name}: {error.details()}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
