"""Drives one of the Python clients, whose module has a `produce` and a `consume`.

drive.py MODULE SETTINGS produce BOOTSTRAP TOPIC
drive.py MODULE SETTINGS consume BOOTSTRAP TOPIC GROUP COUNT

Records are lines of "key<TAB>value" on standard input and output. SETTINGS is a JSON object.
"""

import importlib
import json
import sys


def main(module, settings_json, action, bootstrap, topic, group=None, count=None):
    client = importlib.import_module(module)
    settings = json.loads(settings_json)
    if action == "produce":
        records = [line.rstrip(b"\n").split(b"\t") for line in sys.stdin.buffer]
        client.produce(bootstrap, topic, records, settings)
    else:
        for key, value in client.consume(bootstrap, topic, group, int(count), settings):
            sys.stdout.buffer.write(key + b"\t" + value + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
