"""The pytest plugin: a `kafka` fixture."""

from collections.abc import Iterator

import pytest

from klamm.broker import Broker


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("klamm_options", "options of `klamm run` for the kafka fixture", type="args")


@pytest.fixture(scope="session")
def kafka_session(pytestconfig: pytest.Config) -> Iterator[Broker]:
    """The broker behind `kafka`, for fixtures of a wider scope that need its address."""
    with Broker(*pytestconfig.getini("klamm_options")) as broker:
        yield broker


@pytest.fixture
def kafka(kafka_session: Broker, monkeypatch: pytest.MonkeyPatch) -> Broker:
    """A broker in the state that it started in. The environment names it, as under `klamm run`."""
    kafka_session.reset()
    for name, value in kafka_session.environment.items():
        monkeypatch.setenv(name, value)
    return kafka_session
