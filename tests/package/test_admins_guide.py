"""The commands of the admin's guide work as they are written, under systemd and on a real cluster."""

import re

from harness.docs import shell_blocks
from harness.packages.sandbox import in_lab, sandbox

# The checkout's package and Slurm's configuration, where the guide expects them.
SITE = """
mkdir -p /root/build/dist /etc/slurm && cd /root
cp "$1" build/dist/slurmlens_1.deb
ln -sf "$2" /etc/slurm/slurm.conf
trap 'systemctl stop slurmlensd; rm /etc/slurm/slurm.conf' EXIT
command -v sudo || sudo() { if [ "$1" = -u ]; then runuser -u "$2" -- "${@:3}"; else "$@"; fi; }
"""
# A reader takes longer between two steps than the daemon does to start.
WAIT = "curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-all-errors 127.0.0.1:6840/readyz"


def test_every_command_succeeds(deb, booted):
    commands = "".join(shell_blocks("guides/admin"))
    commands = re.sub(r"^sudo (apt install|systemctl restart) .*", rf"\g<0>\n{WAIT}", commands, flags=re.MULTILINE)
    output = booted("bash", "-eo", "pipefail", "-c", SITE + commands, "bash", deb, sandbox() / "lab/slurm.conf")
    assert 'slurmlens_source_up{source="jobs"} 1' in output
    booted("test", "-s", "/tmp/capture/squeue.txt")
    in_lab("sacctmgr", "-i", "delete", "user", "slurmlens")
