"""confluent-kafka, for drive.py."""

from confluent_kafka import Consumer, KafkaException, Producer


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
