"""A made-up GPU exporter, with the series and labels of a real one."""

import http.server
import threading

MEMORY_MIB = 1024


def dcgm(host, index, ratio, extra):
    labels = f'gpu="{index}",UUID="GPU-{host}-{index}",device="nvidia{index}",Hostname="{host}"{extra}'
    return {f"DCGM_FI_DEV_GPU_UTIL{{{labels}}}": 100 * ratio, f"DCGM_FI_DEV_FB_USED{{{labels}}}": MEMORY_MIB}


def amd(host, index, ratio, extra):
    labels = f'gpu_id="{index}",gpu_partition_id="0",gpu_compute_partition_type="spx",hostname="{host}"{extra}'
    return {f"amd_gpu_gfx_activity{{{labels}}}": 100 * ratio, f"amd_gpu_used_vram{{{labels}}}": MEMORY_MIB}


def nvidia_smi(host, index, ratio, extra):
    """The real one names no host, as each node is a target. Here the series bring their `instance`."""
    labels = f'uuid="{host}-{7 - index}",instance="{host}:9835"{extra}'
    return {
        f"nvidia_smi_utilization_gpu_ratio{{{labels}}}": ratio,
        f"nvidia_smi_memory_used_bytes{{{labels}}}": MEMORY_MIB << 20,
        f'nvidia_smi_gpu_info{{{labels},index="{index}"}}': 1,
    }


# Each gives one GPU's series with their values. `extra` is more labels, each after a comma.
KINDS = {"dcgm": dcgm, "amd": amd, "nvidia-smi": nvidia_smi}


class GpuExporter:
    """Serves on `address` within a `with` block."""

    def __init__(self, kind):
        self._kind, self._gpus = KINDS[kind], {}
        page = self._page

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/plain; version=0.0.4")
                self.end_headers()
                self.wfile.write(page().encode())

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def set(self, host, ratios, **labels):
        """Sets the use of a host's GPUs by index. With other `labels` it is a second series of each."""
        extra = "".join(f',{name}="{value}"' for name, value in labels.items())
        self._gpus = self._gpus | {(host, extra): list(ratios)}

    def _page(self):
        return "".join(
            f"{series} {value}\n"
            for (host, extra), ratios in self._gpus.items()
            for index, ratio in enumerate(ratios)
            for series, value in self._kind(host, index, ratio, extra).items()
        )
