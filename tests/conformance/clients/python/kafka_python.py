"""kafka-python, for drive.py."""

from itertools import islice

from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition


def keywords(settings):
    """JSON has no tuples, and `api_version` must be one."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in settings.items()}


def produce(bootstrap, topic, records, settings):
    producer = KafkaProducer(bootstrap_servers=bootstrap, **keywords(settings))
    for sent in [producer.send(topic, key=key, value=value) for key, value in records]:
        sent.get()
    producer.close()


def consume(bootstrap, topic, group, count, settings):
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=bootstrap,
        group_id=group,
        auto_offset_reset="earliest",
        **keywords(settings),
    )
    records = [(message.key, message.value) for message in islice(consumer, count)]
    consumer.close()
    return records


def transact(bootstrap, topic, group, records, settings):
    producer = KafkaProducer(
        bootstrap_servers=bootstrap, transactional_id=topic, **keywords(settings)
    )
    producer.init_transactions()
    for index, (key, value) in enumerate(records):
        producer.begin_transaction()
        producer.send(topic, key=key, value=value).get()
        producer.send_offsets_to_transaction(
            {TopicPartition(topic, 0): OffsetAndMetadata(index, "", -1)}, group
        )
        (producer.commit_transaction if index % 2 else producer.abort_transaction)()
    producer.close()
