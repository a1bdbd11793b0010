#!/bin/sh
# Sourced by the tests beside it, from the top folder. Leaves them in an empty directory of their
# own, which is removed at the end.
set -eu

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# expect_in TEXT PART
expect_in() {
    case $1 in
    *"$2"*) ;;
    *) fail "\"$2\" is missing from: $1" ;;
    esac
}

in_checkout() {
    make -s --no-print-directory -C "$checkout" "$@" >/dev/null
}

# Produces, consumes and opens the console with the binary at $1.
try_binary() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    output=$("$1" run -- sh -ec 'echo hello | "$0" produce t --compression snappy; "$0" consume t -e
        curl -sSfL --noproxy "*" -H "Accept: text/html" "$KLAMM_URL/"' "$1")
    expect_in "$output" hello
    expect_in "$output" '<title>klamm'
}
