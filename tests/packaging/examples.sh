#!/bin/sh
# Installs the wheel, tests its plugin, and with its binary runs the examples of docs/testing.md.
. tests/packaging/common.sh

# A block of code whose first line is a comment with a file name is that file.
awk '/^```/ { file = ""; first = 1; next }
     first && /^(#|\/\/) [A-Za-z_.]+$/ { file = $2 }
     { first = 0 }
     file != "" { print >file }' "$checkout/docs/testing.md"

# A new environment, which borrows pytest and the client.
python3 -m venv --without-pip venv
echo "$TOOLS"/python-examples/lib/*/site-packages >"$(echo venv/lib/*/site-packages)/tools.pth"
venv/bin/python -m pip install -q --no-index "$WHEELS"/klamm-*.whl
try_binary "$scratch/venv/bin/klamm"
expect_in "$(cat venv/share/doc/klamm/libraries/libuv*)" 'Permission is hereby granted'
cp "$checkout/tests/packaging/test_plugin.py" .
venv/bin/python -m pytest -q test_plugin.py test_orders.py

PATH=$scratch/venv/bin:$PATH

# Prints the output only of a command that fails.
quietly() {
    "$@" >log 2>&1 || fail "$*: $(cat log)"
}

javac -cp "$TOOLS/kafka-junit/*" OrdersTest.java
quietly klamm run -- java -XX:TieredStopAtLevel=1 -cp "$TOOLS/kafka-junit/*:." \
    org.junit.platform.console.ConsoleLauncher execute --fail-if-no-tests -c OrdersTest

cp "$checkout/tests/conformance/go.mod" "$checkout/tests/conformance/go.sum" .
quietly klamm run -- go test -count=1 orders_test.go

NODE_PATH=$TOOLS/node-clients/node_modules quietly klamm run -- node --test orders.test.cjs
