"""Compile the tap into a wheel, for this machine or for GOOS and GOARCH."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

# The Linux binary is static, so it suits both C libraries. Go needs macOS 12.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class GoBuildHook(BuildHookInterface[WheelBuilderConfig]):
    """Adds the binary as a script, which installers put on the environment's PATH."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise SystemExit(
                "error: building tap-workday-raas from source needs Go\n"
                "  fix: put go on PATH, or install a wheel that is already built"
            )
        target = "/".join(self.go("env", "GOOS", "GOARCH").split())
        if target not in PLATFORM_TAGS:
            raise SystemExit(
                f"error: there is no wheel for {target}\n"
                "  fix: run go install ./cmd/tap-workday-raas"
            )

        self.scratch = tempfile.TemporaryDirectory()
        suffix = self.go("env", "GOEXE").strip()
        tap = Path(self.scratch.name, f"tap-workday-raas{suffix}")
        self.go(
            "build",
            "-trimpath",
            f"-ldflags=-s -w -X main.version={self.metadata.version}",
            f"-o={tap}",
            "./cmd/tap-workday-raas",
        )
        # PyAirbyte runs the connector's own name, and a wheel cannot hold a link.
        source = tap.with_name(f"source-workday-raas{suffix}")
        shutil.copy(tap, source)

        build_data["shared_scripts"] = {str(path): path.name for path in (tap, source)}
        build_data["tag"] = f"py3-none-{PLATFORM_TAGS[target]}"
        build_data["pure_python"] = False

    def finalize(
        self, version: str, build_data: dict[str, Any], artifact_path: str
    ) -> None:
        self.scratch.cleanup()

    def go(self, *args: str) -> str:
        return subprocess.check_output(
            ["go", *args],
            cwd=self.root,
            env={**os.environ, "CGO_ENABLED": "0"},
            text=True,
        )
