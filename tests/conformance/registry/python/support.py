"""What the two programs share: protoc's descriptors, and klamm's command line."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

URL = os.environ["KLAMM_URL"]
PROTOS = Path(__file__).parent.parent / "protos"


def protoc(folder, name):
    """The descriptors of a file's imports, and last its own."""
    with tempfile.NamedTemporaryFile() as out:
        subprocess.run(
            ["protoc", f"-I{folder}", "--include_imports", f"-o{out.name}", name], check=True
        )
        return list(descriptor_pb2.FileDescriptorSet.FromString(out.read()).file)


def message_class(files, name):
    pool = descriptor_pool.DescriptorPool()
    for file in files:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def klamm(*words, text=None):
    return subprocess.run(
        ["klamm", *words], input=text, text=True, check=True, stdout=subprocess.PIPE
    ).stdout


def decoded(topic):
    return [json.loads(line) for line in klamm("consume", topic, "-e", "--decode").splitlines()]
