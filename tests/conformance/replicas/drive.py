"""librdkafka's side of these tests. drivers_test.go describes the two commands."""

import sys
import threading

from confluent_kafka import Consumer, KafkaException, Producer


def check(error, _message=None):
    if error is not None:
        raise KafkaException(error)


def relay(bootstrap, topic, partitions):
    untold = threading.Thread(target=sys.stdin.read, daemon=True)
    untold.start()
    producer = Producer({"bootstrap.servers": bootstrap, "enable.idempotence": True})
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": topic,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 50,
        }
    )
    consumer.subscribe([topic])
    sent = received = 0
    while untold.is_alive() or received < sent:
        for partition in range(int(partitions) if untold.is_alive() else 0):
            producer.produce(topic, str(sent), partition=partition, on_delivery=check)
            sent += 1
        producer.poll(0)
        for message in consumer.consume(1000, 0.005):
            check(message.error())
            print(message.value().decode(), flush=True)
            received += 1
    producer.flush()
    consumer.close()
    print("sent", sent)


def write(bootstrap, topic, timeout):
    settings = {"bootstrap.servers": bootstrap, "retries": 0, "request.timeout.ms": timeout}
    producer = Producer(settings)
    producer.produce(topic, "record", on_delivery=lambda e, _: print(e.code() if e else 0))
    producer.flush()


if sys.argv[1] == "relay":
    relay(*sys.argv[2:])
else:
    for i in range(2, len(sys.argv), 3):
        write(*sys.argv[i : i + 3])
