"""The installed pytest plugin. Run from outside the checkout."""

import os
from datetime import timedelta

import pytest
from klamm import Broker, KlammError

pytest_plugins = ["pytester"]


def values(kafka, topic):
    return [record["value"] for record in kafka.records(topic)]


@pytest.mark.parametrize("turn", range(2))
def test_each_test_starts_clean(kafka, turn):
    assert os.environ["KAFKA_BOOTSTRAP_SERVERS"] == kafka.bootstrap_servers
    kafka.create_topic("orders", partitions=1)
    kafka.produce("orders", "caf\u00e9\u2028", b"\xff", None, key="k")
    assert values(kafka, "orders") == ["caf\u00e9\u2028".encode(), b"\xff", None]
    kafka.add_fault(api="produce", error="POLICY_VIOLATION")


def test_the_clock_expires_records(kafka):
    kafka.create_topic("orders", configs={"retention.ms": 3_600_000})
    kafka.produce("orders", "old")
    kafka.advance_clock(timedelta(minutes=30))
    assert values(kafka, "orders") == [b"old"]
    kafka.advance_clock("1h")
    assert values(kafka, "orders") == []


def test_compaction_and_snapshots(kafka):
    kafka.create_topic("users", configs={"cleanup.policy": "compact"})
    kafka.produce("users", "1", "2", key="ann")
    kafka.compact("users")
    kafka.save_snapshot("two")
    kafka.produce("users", "3", key="bob")
    kafka.restore_snapshot("two")
    assert values(kafka, "users") == [b"2"]


def test_a_lost_answer_makes_no_duplicate(kafka):
    rule = kafka.add_fault(api="produce", disconnect=True, after=True, count=1, delay=0.01)
    kafka.produce("orders", "once")
    assert kafka.fault_hits(rule) == 1
    assert values(kafka, "orders") == [b"once"]
    kafka.remove_fault(rule)
    kafka.add_fault(api="produce", error="POLICY_VIOLATION")
    with pytest.raises(KlammError, match="POLICY_VIOLATION"):
        kafka.produce("orders", "refused")
    kafka.clear_faults()
    kafka.produce("orders", "taken")


def test_waits_return_or_say_what_they_saw(kafka):
    kafka.produce("orders", "a")
    kafka.wait_records("orders", 1)
    with pytest.raises(KlammError, match="orders"):
        kafka.wait_records("orders", 2, timeout=0.01)
    with pytest.raises(KlammError, match="billing"):
        kafka.wait_assigned("billing", timeout="10ms")
    kafka.run("consume", "orders", "--group", "billing", "--until-end")
    kafka.wait_caught_up("billing")


def test_options_come_from_the_ini_file(pytester):
    pytester.makeini("[pytest]\nklamm_options = --brokers 2 --topic seeded")
    pytester.makepyfile(
        """
        def test_it(kafka):
            assert kafka.bootstrap_servers.count(",") == 1
            assert kafka.records("seeded") == []
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_broker_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Broker():
        assert len(list(tmp_path.iterdir())) == 1
    with pytest.raises(KlammError, match="did not start"):
        Broker("--profile", "none")
    assert list(tmp_path.iterdir()) == []
