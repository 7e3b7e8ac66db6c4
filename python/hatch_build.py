"""Builds the akin binary and the gRPC stubs into the wheel.

GOOS and GOARCH select the wheel's platform, and AKIN_VERSION its version.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("AKIN_VERSION", "v0.0.0.dev0")
REPOSITORY = Path(__file__).resolve().parent.parent

# Without cgo the binary is static, so it suits any C library. Go 1.27 requires macOS 13.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_13_0_x86_64",
    ("darwin", "arm64"): "macosx_13_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def run_go(*arguments: str) -> str:
    if shutil.which("go") is None:
        raise RuntimeError("building akin from source needs Go 1.27 on the PATH: install Go, or install a wheel")
    environment = {"CGO_ENABLED": "0"} | os.environ
    return subprocess.check_output(["go", *arguments], cwd=REPOSITORY, env=environment, text=True)


def generate_stubs(output_directory: Path) -> None:
    proto_directory = REPOSITORY / "proto"
    outputs = [f"--{plugin}_out={output_directory}" for plugin in ("python", "grpc_python", "mypy", "mypy_grpc")]
    sources = sorted(proto_directory.glob("akin/*/v1/*.proto"))
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{proto_directory}", *outputs, *sources], check=True)


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        system, architecture = run_go("env", "GOOS", "GOARCH").split()
        if (system, architecture) not in PLATFORM_TAGS:
            raise RuntimeError(f"no wheel platform tag is defined for {system}/{architecture}")
        self.binary_directory = tempfile.TemporaryDirectory()
        binary = Path(self.binary_directory.name, "akin.exe" if system == "windows" else "akin")
        run_go("build", f"-ldflags=-s -w -X main.version={VERSION}", "-o", str(binary), "./cmd/akin")
        generate_stubs(Path(self.root, "src"))
        build_data["tag"] = f"py3-none-{PLATFORM_TAGS[system, architecture]}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {str(binary): binary.name}
        build_data["extra_metadata"] = {str(REPOSITORY / "LICENSE"): "LICENSE"}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.binary_directory.cleanup()
