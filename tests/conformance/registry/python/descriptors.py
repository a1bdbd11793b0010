"""klamm's descriptors are protoc's, and its built-in imports decode as Protobuf's own do."""

import base64
import importlib
import json
import pkgutil
import shutil
from http.client import HTTPConnection
from pathlib import Path

import google.type
from google.protobuf import descriptor_pb2, json_format, message_factory, wrappers_pb2
from google.protobuf.descriptor import FieldDescriptor
from support import PROTOS, URL, decoded, klamm, message_class, protoc

INCLUDE = Path(shutil.which("protoc")).resolve().parent.parent / "include"
connection = HTTPConnection(URL.removeprefix("http://"))


def ask(method, path, body=None):
    connection.request(method, path, body)
    reply = connection.getresponse()
    text = reply.read().decode()
    assert reply.status == 200, (path, text)
    return text


def register(subject, text, imports=()):
    references = [
        {"name": name, "subject": name.replace("/", "-"), "version": 1} for name in imports
    ]
    body = {"schemaType": "PROTOBUF", "schema": text, "references": references}
    return json.loads(ask("POST", f"/subjects/{subject}/versions", json.dumps(body)))["id"]


def compare(folder, name):
    files = protoc(folder, name)
    want = files[-1]
    imports = [path for path in want.dependency if not path.startswith("google/")]
    subject = name.replace("/", "-")
    schema_id = register(subject, (folder / name).read_text(), imports)
    binary = base64.b64encode(want.SerializeToString()).decode()
    assert register(f"{subject}-binary", binary, imports) == schema_id, name

    served = ask("GET", f"/schemas/ids/{schema_id}/schema?format=serialized")
    got = descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(served))
    got.name = want.name
    if name == "legacy.proto":  # Its options only compare as what they are: extensions.
        knowing = message_class(files, "google.protobuf.FileDescriptorProto")
        got, want = (knowing.FromString(file.SerializeToString()) for file in (got, want))
    assert got == want, f"{name}: klamm has\n{got}\nand protoc\n{want}"
    return schema_id


def scalar(field):
    if field.enum_type is not None:
        return field.enum_type.values[-1].number
    return {
        FieldDescriptor.TYPE_STRING: "a_b",
        FieldDescriptor.TYPE_BYTES: b"\xff\x00",
        FieldDescriptor.TYPE_BOOL: True,
        FieldDescriptor.TYPE_FLOAT: 0.1,
        FieldDescriptor.TYPE_DOUBLE: -2.5,
    }.get(field.type, 1000 * field.number)


def fill(message, depth=0):
    for field in message.DESCRIPTOR.fields:
        inner = field.message_type
        if inner is not None and (depth > 2 or inner.name == "Any"):
            continue
        member = getattr(message, field.name)
        if inner is not None and inner.GetOptions().map_entry:
            key, value = inner.fields
            if value.message_type is not None:
                fill(member[scalar(key)], depth + 1)
            else:
                member[scalar(key)] = scalar(value)
        elif inner is not None:
            fill(member.add() if field.is_repeated else member, depth + 1)
        elif field.is_repeated:
            member.extend([scalar(field)] * 2)
        else:
            setattr(message, field.name, scalar(field))
    return message


def builtin_modules():
    own = [
        "api",
        "duration",
        "empty",
        "field_mask",
        "source_context",
        "struct",
        "timestamp",
        "type",
        "wrappers",
    ]
    yield from (f"google.protobuf.{name}_pb2" for name in own)
    yield from (
        f"google.type.{module.name}" for module in pkgutil.iter_modules(google.type.__path__)
    )
    for name in ("meta", "type.decimal", "type.variant"):
        yield f"confluent_kafka.schema_registry.confluent.{name}_pb2"


def builtin_samples():
    """Each built-in type as the one field of a message: the id, the bytes and their JSON."""
    for file in (importlib.import_module(name).DESCRIPTOR for name in builtin_modules()):
        for kind in [*file.message_types_by_name.values(), *file.enum_types_by_name.values()]:
            text = (
                f'syntax = "proto3"; import "{file.name}"; message M {{ {kind.full_name} x = 1; }}'
            )
            schema_id = register(kind.full_name, text)
            if kind.name in file.enum_types_by_name:
                for value in kind.values[1:]:
                    yield schema_id, bytes([0, 8, value.number]), {"x": value.name}
                continue
            message = fill(message_factory.GetMessageClass(kind)())
            wrapped = wrappers_pb2.BytesValue(value=message.SerializeToString())
            if wrapped.value:
                yield (
                    schema_id,
                    b"\0" + wrapped.SerializeToString(),
                    {"x": json_format.MessageToDict(message)},
                )


def main():
    ids = {name: compare(PROTOS, name) for name in ("money.proto", "order.proto", "legacy.proto")}
    installed = sorted(INCLUDE.glob("google/protobuf/*.proto"))
    assert len(installed) > 10, f"protoc's own files are not in {INCLUDE}"
    for path in installed:
        compare(INCLUDE, str(path.relative_to(INCLUDE)))

    samples = list(builtin_samples())
    for name, kind in (("order.proto", "shop.Order"), ("legacy.proto", "legacy.Record")):
        message = fill(message_class(protoc(PROTOS, name), kind)())
        samples.append(
            (ids[name], b"\2\2" + message.SerializeToString(), json_format.MessageToDict(message))
        )
    lines = [
        json.dumps(
            {
                "partition": 0,
                "value_base64": base64.b64encode(
                    b"\0" + schema_id.to_bytes(4, "big") + data
                ).decode(),
            }
        )
        for schema_id, data, _ in samples
    ]
    klamm("produce", "samples", "--input", "json", text="\n".join(lines))
    for got, (_, _, want) in zip(decoded("samples"), samples, strict=True):
        assert got == want, f"klamm decodes {got}, and Protobuf {want}"
    print(f"{len(ids) + len(installed)} files, {len(samples)} values")


main()
