"""Builds the broker from the surrounding checkout, and adds it to the wheel."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BrokerHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.stage = tempfile.TemporaryDirectory()
        checkout = Path(self.root).parents[1]
        make = ["make", f"-j{os.cpu_count() or 1}", "install-portable"]
        if subprocess.call([*make, f"DESTDIR={self.stage.name}", "PREFIX="], cwd=checkout) != 0:
            raise RuntimeError(
                "building klamm failed; `make deps` in a clone installs what the build needs"
            )
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform}"
        build_data["shared_scripts"] = {f"{self.stage.name}/bin/klamm": "klamm"}
        build_data["shared_data"] = {f"{self.stage.name}/share": "share"}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.stage.cleanup()
