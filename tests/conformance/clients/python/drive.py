"""Drives one of the Python clients, whose module has a function for each action.

drive.py MODULE SETTINGS produce BOOTSTRAP TOPIC
drive.py MODULE SETTINGS consume BOOTSTRAP TOPIC GROUP COUNT
drive.py MODULE SETTINGS transact BOOTSTRAP TOPIC GROUP

Records are lines of "key<TAB>value" on standard input and output. SETTINGS is a JSON object.
"""

import importlib
import json
import sys


def read_records():
    return [line.rstrip(b"\n").split(b"\t") for line in sys.stdin.buffer]


def main(module, settings_json, action, bootstrap, topic, group=None, count=None):
    client = importlib.import_module(module)
    settings = json.loads(settings_json)
    if action == "produce":
        client.produce(bootstrap, topic, read_records(), settings)
    elif action == "transact":
        client.transact(bootstrap, topic, group, read_records(), settings)
    else:
        for key, value in client.consume(bootstrap, topic, group, int(count), settings):
            sys.stdout.buffer.write(key + b"\t" + value + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
