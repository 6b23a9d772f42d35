# Publishes the site on GitHub Pages. First set Settings > Pages > Source to "GitHub Actions". See docs/site.md.
name: site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14" # Pyodide's own, so that the site can be compiled.
      - run: python -m pip install -c requirements.lock ".[site]"
      - run: moolab site _site # Add --notebooks DIR to publish a folder of your own.
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
