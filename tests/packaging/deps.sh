#!/bin/sh
# What make says on a system that has no apt and lacks the libraries.
. tests/packaging/common.sh
unset MAKEFLAGS MFLAGS

mkdir bin
for command in sh make awk cat echo find getconf grep id sed sort uname xargs pkg-config; do
    ln -s "$(which "$command")" bin/
done

bare_make() {
    PATH=$scratch/bin PKG_CONFIG_LIBDIR=$scratch PKG_CONFIG_PATH='' make -C "$checkout" "$@" >log 2>&1
}

! bare_make deps || fail "make deps succeeded without the packages"
for part in 'install your system' gcc libuv1-dev libcriterion-dev; do
    expect_in "$(cat log)" "$part"
done
! grep -w pkg-config log || fail "make deps names a package that is there"

! bare_make || fail "make succeeded without the packages"
expect_in "$(cat log)" 'libuv is missing'

bare_make help
expect_in "$(cat log)" 'deps  '
