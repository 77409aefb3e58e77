"""The package with conda-forge's newest grpcio, from a git URL, and beside a program's own stubs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.daemon import environment
from harness.paths import BIN_DIR, ROOT
from harness.python_package import pip_install, run, tools_python

pytestmark = pytest.mark.native
needs_micromamba = pytest.mark.skipif(not shutil.which("micromamba"), reason="conda-forge's packages need micromamba")

READ_BOTH_WAYS = """
import sys, grpc, slurmlens
from slurmlens.v1 import slurmlens_pb2, slurmlens_pb2_grpc
stub = slurmlens_pb2_grpc.SlurmlensStub(grpc.insecure_channel(sys.argv[1]))
print(stub.GetJob(slurmlens_pb2.GetJobRequest(id="2")).job.exit_code, slurmlens.Client(sys.argv[1]).get_job("2").exit_code)
"""


@needs_micromamba
def test_this_folder_and_the_tools_pass_with_conda_forges_packages():
    here = Path(__file__).parent
    command = [tools_python(), "-B", "-m", "pytest", here, "--confcutdir", here, "--ignore", __file__, "-p", "no:cacheprovider"]
    flags = ["-v", "-o", "addopts=--import-mode=importlib"]
    env = environment({"SLURMLENS_BIN_DIR": str(BIN_DIR)})
    result = subprocess.run([*command, *flags], env=env, capture_output=True, text=True, timeout=900, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "test_submitit.py" in result.stdout and "test_torchx.py" in result.stdout


@needs_micromamba
def test_it_installs_from_a_git_url(tmp_path, recorded):
    source = tmp_path / "source"
    for folder in ("python", "proto"):
        shutil.copytree(ROOT / folder, source / folder)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "all"]):
        run("git", *words, cwd=source, env=environment())
    pip_install(tools_python(), "--no-deps", "--target", tmp_path / "site", f"git+file://{source}#subdirectory=python")
    program = "import slurmlens; print(slurmlens.Client().get_job('2').exit_code)"
    env = environment({"PYTHONPATH": str(tmp_path / "site"), "SLURMLENS_SERVER": recorded.addresses("grpc")[0]})
    assert run(tools_python(), "-c", program, env=env) == "3"


def test_stubs_made_with_protoc_work_beside_it(installed, tmp_path, recorded):
    outputs = [f"--python_out={tmp_path}", f"--grpc_out={tmp_path}", "--plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin"]
    run("protoc", "-I", ROOT / "proto", *outputs, *ROOT.glob("proto/slurmlens/v1/*.proto"))
    env = environment({"PYTHONPATH": f"{tmp_path}:{installed}"})
    assert run(sys.executable, "-c", READ_BOTH_WAYS, recorded.addresses("grpc")[0], env=env) == "3 3"
