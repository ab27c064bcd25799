name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --privileged # Wine needs a mount of its own, and some tests a network
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: apt-get update && git config --global --add safe.directory "$PWD"
      - run: .ci/run

  windows:
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: apt-get update
      - run: packaging/bundle --windows
      - run: INGLENOOK_INSTALLER=$(echo dist/*.exe) packaging/test-windows --installer
      - uses: actions/upload-artifact@v7
        with:
          name: windows
          path: dist/*
          if-no-files-found: error

  linux:
    runs-on: ubuntu-24.04
    # The bundle runs on the glibc that it was built with and later ones, hence Ubuntu 22.04's.
    container: buildpack-deps:jammy
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
        env:
          # Empty in the container. The runner's own Pythons need its newer glibc.
          AGENT_TOOLSDIRECTORY: /opt/hostedtoolcache
      - run: python packaging/bundle
      - uses: actions/upload-artifact@v7
        with:
          name: linux
          path: dist/*
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python packaging/bundle
      - uses: actions/upload-artifact@v7
        with:
          name: macos
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, windows, linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum inglenook-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" inglenook-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
