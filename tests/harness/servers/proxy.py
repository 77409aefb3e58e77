"""nginx, with the sign-on example of docs/security.md."""

import base64
import contextlib
import os
import pwd
import re
import socket
import subprocess
import tempfile
from pathlib import Path

from harness.paths import ROOT
from harness.waiting import wait_until

# The account of its workers.
PROXY_USER = "www-data" if os.geteuid() == 0 else pwd.getpwuid(os.geteuid()).pw_name


def signed_in(user):
    """The header with which a browser signs in."""
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:secret".encode()).decode()}


@contextlib.contextmanager
def sign_on_proxy(daemon_socket, users):
    """Yields its address. The daemon is under /slurm/."""
    [example] = [block for block in re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/security.md").read_text(), re.DOTALL) if "Forwarded" in block]
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        folder, address = Path(name), f"127.0.0.1:{listener.getsockname()[1]}"
        folder.chmod(0o755)
        (folder / "users").write_text("".join(f"{user}:{{PLAIN}}secret\n" for user in users))
        (folder / "users").chmod(0o644)
        example = example.replace("/run/slurmlens/http.sock", str(daemon_socket)).replace("/etc/nginx/cluster.htpasswd", f"{folder}/users")
        temporary = "".join(f"{kind}_temp_path {folder}/temporary;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "conf").write_text(
            f"user {PROXY_USER}; daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary} server {{ listen {address}; {example} }} }}"
        )
        listener.close()
        with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", folder / "conf"]) as server:
            try:
                wait_until((folder / "pid").exists, "nginx")
                yield address
            finally:
                server.terminate()
