#!/bin/sh
# Installing from a git URL, with make and with pip. Only what is committed counts.
. tests/packaging/common.sh
unset MAKEFLAGS MFLAGS BUILD

git clone -q "file://$checkout" clone
make -s -C clone >/dev/null
touch built
make -s -C clone install PREFIX="$scratch/prefix" >/dev/null
[ -z "$(find clone -newer built)" ] || fail "under sudo, make install would leave root's files behind"
rm -rf clone
try_binary "$scratch/prefix/bin/klamm"

python3 -m venv venv
venv/bin/pip install -q pytest "git+file://$checkout#subdirectory=packaging/python"
try_binary "$scratch/venv/bin/klamm"
cp "$checkout/tests/packaging/test_plugin.py" .
venv/bin/pytest -q test_plugin.py
