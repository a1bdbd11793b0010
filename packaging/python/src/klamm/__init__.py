"""Runs and steers a klamm broker from Python. With pytest, ask for the `kafka` fixture."""

from klamm.broker import Broker, KlammError

__all__ = ["Broker", "KlammError"]
