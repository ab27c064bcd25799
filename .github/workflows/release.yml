name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-22.04
    container:
      image: python:3.11-bookworm
      options: --privileged # Wine needs a mount of its own, and some tests a network
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: apt-get update && git config --global --add safe.directory "$PWD"
      - run: .ci/run

  windows:
    runs-on: ubuntu-22.04
    container:
      image: python:3.11-bookworm
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: apt-get update
      - run: packaging/bundle --windows
      - run: INGLENOOK_INSTALLER=$(echo dist/*.exe) packaging/test-windows --installer
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/*
          if-no-files-found: error

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on the glibc that it was built with and later ones, hence an old one.
        system: [ubuntu-22.04, macos-14]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python packaging/bundle
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, windows, bundle]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum inglenook-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" inglenook-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
