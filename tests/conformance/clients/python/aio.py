"""aiokafka, for drive.py."""

import asyncio

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition


def produce(bootstrap, topic, records, settings):
    async def run():
        async with AIOKafkaProducer(bootstrap_servers=bootstrap, **settings) as producer:
            sent = [await producer.send(topic, key=key, value=value) for key, value in records]
            await asyncio.gather(*sent)

    asyncio.run(run())


def consume(bootstrap, topic, group, count, settings):
    async def run():
        async with AIOKafkaConsumer(
            topic,
            bootstrap_servers=bootstrap,
            group_id=group,
            auto_offset_reset="earliest",
            **settings,
        ) as consumer:
            return [await consumer.getone() for _ in range(count)]

    return [(message.key, message.value) for message in asyncio.run(run())]


def transact(bootstrap, topic, group, records, settings):
    async def run():
        async with AIOKafkaProducer(
            bootstrap_servers=bootstrap, transactional_id=topic, **settings
        ) as producer:
            for index, (key, value) in enumerate(records):
                await producer.begin_transaction()
                await producer.send_and_wait(topic, key=key, value=value)
                await producer.send_offsets_to_transaction({TopicPartition(topic, 0): index}, group)
                await (producer.commit_transaction if index % 2 else producer.abort_transaction)()

    asyncio.run(run())
