#!/bin/sh
# make install, make uninstall and make dist.
. tests/packaging/common.sh

in_checkout install DESTDIR="$scratch/a stage" PREFIX=/opt
prefix="$scratch/a stage/opt"
try_binary "$prefix/bin/klamm"

page=$(groff -man -Tascii -P-cbou -ww "$prefix/share/man/man1/klamm.1" 2>warnings)
[ ! -s warnings ] || fail "$(cat warnings)"
expect_in "$page" 'klamm topic create [options] NAME'
expect_in "$page" '--retention-ms MS'

(
    PATH="$prefix/bin:$PATH"
    cd "$prefix/share"
    # shellcheck disable=SC2016 # The inner shells expand these.
    {
        expect_in "$(bash -c '. bash-completion/completions/klamm; COMP_LINE="klamm topic tr"
            COMP_POINT=14; _klamm klamm; echo "<${COMPREPLY[*]}>"')" '<truncate>'
        expect_in "$(zsh -fc 'fpath=($PWD/zsh/site-functions); autoload _klamm
            compadd() { echo "<$*>" }; words=(klamm topic tr); CURRENT=3; _klamm')" '<-- truncate>'
        expect_in "$(HOME=$scratch fish --no-config -c 'source fish/vendor_completions.d/klamm.fish
            complete -C "klamm topic tr"')" truncate
    }
)

in_checkout uninstall DESTDIR="$scratch/a stage" PREFIX=/opt
[ -z "$(find "$prefix" -type f)" ] || fail "uninstall left $(find "$prefix" -type f)"

in_checkout dist DIST="$scratch/dist"
tar -xzf dist/klamm-*.tar.gz
try_binary "$scratch"/klamm-*/bin/klamm
needed=$(readelf -d klamm-*/bin/klamm | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
expect_in "$needed" libc.so
if echo "$needed" | grep -vE '^(libc|libm|libdl|librt|libpthread)\.so|^ld-linux'; then
    fail "the tarball's binary needs more than libc"
fi
expect_in "$(cat klamm-*/share/doc/klamm/libraries/libuv*)" 'Permission is hereby granted'
