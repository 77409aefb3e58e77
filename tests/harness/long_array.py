"""Makes the array 14 of a FakeSlurm long."""


def lengthen(slurm):
    """Tasks 100 to 1299 succeed, but for 1200. Task 0 fails, and task 50 failed so long ago that only accounting knows it."""
    with slurm.records("squeue.txt") as records:
        [first] = [record for record in records if record["JOBID'"] == "14_0"]
        ended = {"STATE": "COMPLETED", "END_TIME": str(int(first["START_TIME"]) + 5)}
        for task in range(100, 1300):
            records.append(first | ended | {"JOBID": str(5000 + task), "JOBID'": f"14_{task}", "ARRAY_TASK_ID": str(task)})
        for record in (first, records[-100]):
            record.update(ended, STATE="FAILED", EXIT_CODE="3:0")
    slurm.add_accounted("14_50", like="14_0", JobIDRaw="5050", State="FAILED", ExitCode="4:0", End=ended["END_TIME"])
