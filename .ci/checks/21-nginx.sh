#!/bin/sh
# The manual's nginx site, in front of a class. Debian's nginx is only unpacked, since installing it starts a server.
set -eu
if ! command -v nginx >/dev/null && [ -f /etc/debian_version ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    [ "$(id -u)" != 0 ] || apt-get update -qq
    (cd "$work" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download nginx && dpkg -x nginx_*.deb .)
    PATH=$work/usr/sbin:$PATH
fi
.venv/bin/pytest -q -m slow tests/net/test_behind_nginx.py
