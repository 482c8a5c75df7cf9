# Builds the command, the C libraries and the wheel for each system. A tag such as v0.1.0 also drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check licenses sources

  build:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest system that is offered, so that the binary runs on the most.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Tests
        run: |
          skipped=()
          # Those of batches expect paths with forward slashes.
          if [[ $RUNNER_OS == Windows ]]; then skipped=(--skip batch); fi
          cargo test --locked -- "${skipped[@]}"
      - run: .ci/archive dist
      - name: The wheel
        run: |
          python -m pip install "maturin[zig]>=1.9.4,<2"
          cp target/release/THIRD-PARTY.txt bindings/python/rcsf
          portable=()
          if [[ $RUNNER_OS == Linux ]]; then portable=(--zig --compatibility manylinux_2_28); fi
          maturin build --release --features studio --out dist "${portable[@]}"
      - name: The wheel runs the main job
        run: |
          python -m pip install dist/*.whl
          cd "$RUNNER_TEMP"
          python -m rcsf retarget "$GITHUB_WORKSPACE/samples/walk.bvh" --onto mannequin -o walking.glb
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: cd dist && sha256sum -- * >../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
