name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      NAME: sparselife-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal
      - name: Build the binary, and see that it runs
        run: |
          cargo install --locked --path . --root installed
          installed/bin/sparselife run acorn -n 5206 --json | grep '"population":633,'
          mkdir dist "$NAME"
          cp installed/bin/* README.md LICENSE-* "$NAME"
          python -m ${{ runner.os == 'Windows' && 'zipfile -c "dist/$NAME.zip"' || 'tarfile -c "dist/$NAME.tar.gz"' }} "$NAME"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --locked --manifest-path python/Cargo.toml --out dist
          manylinux: auto
      - name: See that the wheel runs
        run: |
          python -m pip install dist/*.whl
          python -c 'import sparselife; assert sparselife.analyze("r-pentomino").lifespan == 1103'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
