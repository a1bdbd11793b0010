"""A broker in a child process. Each method runs the klamm command of the same name."""

from __future__ import annotations

import base64
import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from datetime import timedelta
from importlib import metadata
from typing import Any

Duration = str | float | timedelta
"""Text such as "8d", a number of seconds, or a timedelta."""

Data = str | bytes | None

_VARIABLES = ("KAFKA_BOOTSTRAP_SERVERS", "SCHEMA_REGISTRY_URL", "KLAMM_URL", "KLAMM_CLIENT_CONFIG")


class KlammError(RuntimeError):
    """A command failed. The message is klamm's own."""


def find_binary() -> str:
    """The binary that came with this package, or else the one on the PATH."""
    try:
        files = metadata.files("klamm") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "klamm" and os.access(str(file.locate()), os.X_OK):
            return str(file.locate())
    found = shutil.which("klamm")
    if found is None:
        raise KlammError("there is no klamm binary, in the package or on the PATH")
    return found


def _duration(value: Duration) -> str:
    if isinstance(value, str):
        return value
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return f"{round(seconds * 1000)}ms"


def _flags(options: Mapping[str, object]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _encode(name: str, data: Data) -> dict[str, str | None]:
    if isinstance(data, bytes):
        return {f"{name}_base64": base64.b64encode(data).decode()}
    return {name: data}


def _decode(item: dict[str, Any]) -> dict[str, Any]:
    for name in ("key", "value"):
        if f"{name}_base64" in item:
            item[name] = base64.b64decode(item.pop(f"{name}_base64"))
        elif item.get(name) is not None:
            item[name] = item[name].encode()
    return item


class Broker:
    """Starts a broker on free ports, with options of `klamm run`. Close it, or use `with`.

    The broker and its data also go when this process ends, however it ends.
    """

    bootstrap_servers: str
    url: str
    """Of the control API, the console and the schema registry."""
    environment: dict[str, str]
    """The variables that `klamm run` sets."""

    def __init__(self, *options: str) -> None:
        self._binary = find_binary()
        # The broker lasts as long as `cat`, and that as long as our end of its input.
        holder = "".join(f'echo "${name}"; ' for name in _VARIABLES) + "exec cat"
        self._process = subprocess.Popen(
            [self._binary, "run", *options, "--", "sh", "-c", holder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C must leave it to the tests' clean-up.
        )
        assert self._process.stdout is not None
        values = {name: self._process.stdout.readline().rstrip("\n") for name in _VARIABLES}
        self.environment = {name: value for name, value in values.items() if value}
        self.bootstrap_servers = values["KAFKA_BOOTSTRAP_SERVERS"]
        self.url = values["KLAMM_URL"]
        if not self.url:
            self.close()
            raise KlammError("the broker did not start with HTTP on; standard error says why")

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()

    def __enter__(self) -> Broker:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, *words: str, input: str = "") -> str:
        """Runs any klamm command against this broker, and returns its output."""
        result = subprocess.run(
            [self._binary, *words],
            env={**os.environ, **self.environment},
            input=input.encode(),
            capture_output=True,
        )
        if result.returncode != 0:
            raise KlammError(result.stderr.decode(errors="replace").strip())
        return result.stdout.decode(errors="surrogateescape")

    def create_topic(
        self, name: str, partitions: int | None = None, configs: Mapping[str, object] | None = None
    ) -> None:
        settings = [f"--config={key}={value}" for key, value in (configs or {}).items()]
        self.run("topic", "create", *_flags({"partitions": partitions}), *settings, "--", name)

    def produce(self, topic: str, *values: Data, key: Data = None) -> None:
        lines = (json.dumps({**_encode("key", key), **_encode("value", v)}) for v in values)
        self.run("produce", "--input=json", "--", topic, input="\n".join(lines))

    def records(self, topic: str) -> list[dict[str, Any]]:
        """What the topic holds, less aborted transactions. Keys and values are bytes."""
        lines = self.run("consume", "--until-end", "--read-committed", "--output=json", "--", topic)
        return [json.loads(line, object_hook=_decode) for line in lines.split("\n") if line]

    def reset(self) -> None:
        self.run("reset")

    def save_snapshot(self, name: str) -> None:
        self.run("snapshot", "save", "--", name)

    def restore_snapshot(self, name: str) -> None:
        self.run("snapshot", "restore", "--", name)

    def advance_clock(self, by: Duration) -> None:
        """Returns once all that has become due has happened."""
        self.run("clock", "advance", "--", _duration(by))

    def compact(self, topic: str) -> None:
        self.run("topic", "compact", "--", topic)

    def add_fault(self, *, delay: Duration | None = None, **options: object) -> int:
        """Takes the options of `klamm fault add`, as in api="produce". Returns the rule's id."""
        flags = _flags({**options, "delay": None if delay is None else _duration(delay)})
        return int(json.loads(self.run("fault", "add", "--output=json", *flags))["id"])

    def fault_hits(self, rule: int) -> int:
        rules = json.loads(self.run("fault", "list", "--output=json"))["faults"]
        return int({each["id"]: each for each in rules}[rule]["hits"])

    def remove_fault(self, rule: int) -> None:
        self.run("fault", "remove", str(rule))

    def clear_faults(self) -> None:
        self.run("fault", "clear")

    def wait_records(self, topic: str, count: int, timeout: Duration = 30) -> None:
        self.run("wait", "records", f"--timeout={_duration(timeout)}", "--", topic, str(count))

    def wait_assigned(self, group: str, timeout: Duration = 30) -> None:
        self.run("wait", "assigned", f"--timeout={_duration(timeout)}", "--", group)

    def wait_caught_up(self, group: str, timeout: Duration = 30) -> None:
        self.run("wait", "caught-up", f"--timeout={_duration(timeout)}", "--", group)
