#!/usr/bin/env bash
# The browser's kernel: its types, and that the committed build is the source's. The slow tests need what this installs.
set -euo pipefail
if ! command -v npm >/dev/null || ! command -v firefox-esr >/dev/null; then
    apt-get update -qq
    command -v npm >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq npm >/dev/null
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends firefox-esr >/dev/null
fi

# Pyodide's version of Python, which compiles the site. 10-slow.sh puts this folder on the path.
if command -v micromamba >/dev/null && [ ! -e .venv/site-python/python3.14 ]; then
    micromamba create -q -y -p "$PWD/.venv/python-3.14" --override-channels -c conda-forge python=3.14
    mkdir -p .venv/site-python
    ln -s ../python-3.14/bin/python3.14 .venv/site-python/
fi

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
cd kernel/lite
npm ci --no-audit --no-fund --ignore-scripts
npm run check
npm run build -- --outdir="$fresh"
diff -rq "$fresh" ../moo_kernel/site/static || {
    echo "The browser's kernel is stale: run 'npm run build' in kernel/lite, and commit the result." >&2
    exit 1
}
