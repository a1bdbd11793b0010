"""confluent-kafka's serializers, with their default settings and with references."""

import copy
import json
import os

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.common.schema_registry_client import (
    ConfigCompatibilityLevel,
    ServerConfig,
)
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf.descriptor_pb2 import FieldDescriptorProto
from support import PROTOS, URL, decoded, message_class, protoc

KAFKA = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}


def registry():
    """A new client each time, so that nothing comes from its cache."""
    return SchemaRegistryClient({"url": URL})


def context(topic):
    return SerializationContext(topic, MessageField.VALUE)


def round_trip(topic, sent, deserializer):
    producer = Producer(KAFKA)
    for serializer, value in sent:
        producer.produce(topic, serializer(value, context(topic)), partition=0)
    assert producer.flush(60) == 0
    consumer = Consumer({**KAFKA, "group.id": topic, "auto.offset.reset": "earliest"})
    consumer.subscribe([topic])
    received = [deserializer(consumer.poll(60).value(), context(topic)) for _ in sent]
    consumer.close()
    assert registry().get_versions(f"{topic}-value") == [1, 2]
    return received


def assert_refused(serializer, value, topic, words):
    try:
        serializer(value, context(topic))
    except SchemaRegistryError as error:
        assert error.http_status_code == 409 and words in error.error_message, error
    else:
        raise AssertionError(f"{topic}: an incompatible schema was registered")


def avro():
    money = {"type": "record", "name": "shop.Money", "fields": [{"name": "cents", "type": "long"}]}
    registry().register_schema("money", Schema(json.dumps(money), "AVRO"))

    def serializer(*more, conf=None):
        fields = [{"name": "total", "type": "shop.Money"}, *more]
        text = json.dumps({"type": "record", "name": "shop.Order", "fields": fields})
        schema = Schema(text, "AVRO", [SchemaReference("shop.Money", "money", 1)])
        return AvroSerializer(registry(), schema, conf=conf)

    old = {"total": {"cents": 2**63 - 1}}
    new = {**old, "note": "é"}
    sent = [
        (serializer(), old),
        (serializer({"name": "note", "type": "string", "default": ""}), new),
        (serializer(conf={"auto.register.schemas": False}), old),
    ]
    assert round_trip("avro", sent, AvroDeserializer(registry())) == [old, new, old]
    assert decoded("avro") == [old, new, old]
    assert_refused(
        serializer({"name": "note", "type": "int"}), {**old, "note": 1}, "avro", "Order.note"
    )


def json_schema():
    registry().register_schema("cents", Schema('{"type": "integer"}', "JSON"))

    def serializer(**more):
        properties = {"total": {"$ref": "cents.json"}, **more}
        text = {
            "title": "Order",
            "type": "object",
            "properties": properties,
            "additionalProperties": False,
        }
        schema = Schema(json.dumps(text), "JSON", [SchemaReference("cents.json", "cents", 1)])
        return JSONSerializer(schema, registry())

    old = {"total": 2**63 - 1}
    new = {**old, "note": "é"}
    sent = [(serializer(), old), (serializer(note={"type": "string"}), new)]
    deserializer = JSONDeserializer(None, schema_registry_client=registry())
    assert round_trip("json", sent, deserializer) == [old, new]
    assert decoded("json") == [old, new]
    assert_refused(serializer(note={"type": "null"}), old, "json", "#/properties/note")


def protobuf():
    files = protoc(PROTOS, "order.proto")

    def version(note_type):
        changed = copy.deepcopy(files)
        if note_type is not None:
            changed[-1].message_type[1].field.add(name="extra", number=13, label=1, type=note_type)
        order = message_class(changed, "shop.Order")
        return ProtobufSerializer(order, registry()), order

    first, old = version(None)
    second, new = version(FieldDescriptorProto.TYPE_STRING)
    lines = {"a": {"price": {"cents": -5}}}
    sent = [(first, old(id=2**64 - 1, lines_by_sku=lines)), (second, new(extra="é"))]
    deserializer = ProtobufDeserializer(new, schema_registry_client=registry())
    received = round_trip("protobuf", sent, deserializer)
    assert received == [new(id=2**64 - 1, lines_by_sku=lines), new(extra="é")]
    assert decoded("protobuf") == [
        {"linesBySku": {"a": {"price": {"cents": "-5"}}}, "id": str(2**64 - 1)},
        {"extra": "é"},
    ]
    third, broken = version(FieldDescriptorProto.TYPE_INT32)
    assert_refused(third, broken(), "protobuf", "Order.extra")


def guids_in_headers():
    order = message_class(protoc(PROTOS, "order.proto"), "shop.Order")
    conf = {"schema.id.serializer": header_schema_id_serializer}
    where = SerializationContext("guids", MessageField.VALUE, [])
    value = ProtobufSerializer(order, registry(), conf)(order(id=7), where)
    producer = Producer(KAFKA)
    producer.produce("guids", value, headers=where.headers)
    assert producer.flush(60) == 0
    deserializer = ProtobufDeserializer(order, schema_registry_client=registry())
    assert deserializer(value, where) == order(id=7)
    assert decoded("guids") == [{"id": "7"}]


def administration():
    client = registry()
    schema = Schema('"string"', "AVRO")
    schema_id = client.register_schema("a/b", schema)
    client.set_config("a/b", ServerConfig(compatibility=ConfigCompatibilityLevel.FULL))
    assert client.get_compatibility("a/b") == "FULL"
    assert not client.test_compatibility("a/b", Schema('"int"', "AVRO"))
    assert "a/b" in client.get_subjects()
    assert registry().lookup_schema("a/b", schema).schema_id == schema_id
    assert (
        registry().get_schema_by_guid(client.get_latest_version("a/b").guid).schema_str
        == '"string"'
    )
    assert client.delete_subject("a/b") == [1]


avro()
json_schema()
protobuf()
guids_in_headers()
administration()
