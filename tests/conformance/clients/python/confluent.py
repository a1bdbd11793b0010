"""confluent-kafka, for drive.py."""

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition


def check(error, _message=None):
    if error is not None:
        raise KafkaException(error)


def produce(bootstrap, topic, records, settings):
    producer = Producer({"bootstrap.servers": bootstrap, **settings})
    for key, value in records:
        producer.produce(topic, key=key, value=value, on_delivery=check)
    producer.flush()


def consume(bootstrap, topic, group, count, settings):
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": group,
            "auto.offset.reset": "earliest",
            **settings,
        }
    )
    consumer.subscribe([topic])
    messages = consumer.consume(count)
    consumer.close()
    for message in messages:
        check(message.error())
    return [(message.key(), message.value()) for message in messages]


def transact(bootstrap, topic, group, records, settings):
    outsider = Consumer({"bootstrap.servers": bootstrap, "group.id": group})
    producer = Producer({"bootstrap.servers": bootstrap, "transactional.id": topic, **settings})
    producer.init_transactions()
    for index, (key, value) in enumerate(records):
        producer.begin_transaction()
        producer.produce(topic, key=key, value=value, on_delivery=check)
        producer.flush()
        producer.send_offsets_to_transaction(
            [TopicPartition(topic, 0, index)], outsider.consumer_group_metadata()
        )
        (producer.commit_transaction if index % 2 else producer.abort_transaction)()
    outsider.close()
