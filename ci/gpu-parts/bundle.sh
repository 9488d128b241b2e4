# Making a bundle for another machine, and running from one. Sourced by ci/gpu.

ORACLE_PACKAGES=(numpy ml_dtypes gmpy2)
# A machine with a GPU often has numpy and ml_dtypes, and seldom gmpy2, which is small.
OTHER_PYTHONS=(3.11 3.12 3.13 3.14)
MOST_BUNDLE_BYTES=50000000

python_version() { "$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null; }

# The pack alone is over 50 MB however it is compressed, so a bundle holds what makes one. Each
# package has a folder of its own, since the other machine keeps those that it has.
copy_oracle_packages() {
    "$python" - "$1/$(python_version)" "${ORACLE_PACKAGES[@]}" <<'PYTHON'
import importlib.metadata, pathlib, shutil, sys
for name in sys.argv[2:]:
    folder = pathlib.Path(sys.argv[1], name)
    for file in importlib.metadata.files(name):
        if {"..", "tests", "__pycache__"}.isdisjoint(file.parts):
            (folder / file.parent).mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), folder / file)
PYTHON
}

fetch_gmpy2() {
    "$python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --retries 0 \
        --only-binary :all: --python-version "$2" --target "$1/$2/gmpy2" gmpy2 2>/dev/null ||
        echo "ci/gpu: pip could not fetch gmpy2 for Python $2, so the bundle lacks it" >&2
}

make_bundle() {
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    local tree=$stage/dtcheck-gpu library version bytes
    cmake --install "$prefix" --prefix "$tree" >/dev/null
    find "$tree/lib/dtcheck/backends" -name '*.so' ! -name reference.so ! -name "$backend.so" -delete
    mkdir -p "$tree/ci" "$tree/benchmarks" "$tree/backends" "$tree/lib/borrowed"
    cp -R "$root/ci/gpu" "$root/ci/gpu-parts" "$tree/ci"
    cp -R "$root/benchmarks/peers" "$tree/benchmarks"
    cp "$prefix/lib/dtcheck/workloads.so" "$tree/lib/dtcheck"
    ln -s ../lib/dtcheck/python "$tree/backends/python"
    git -C "$root" rev-parse --verify --quiet HEAD >"$tree/COMMIT" 2>/dev/null || true
    copy_oracle_packages "$tree/lib/borrowed" || refuse "$python lacks numpy, ml_dtypes or gmpy2"
    for version in "${OTHER_PYTHONS[@]}"; do
        [[ -e $tree/lib/borrowed/$version ]] || fetch_gmpy2 "$tree/lib/borrowed" "$version" &
    done
    wait
    if command -v ldd >/dev/null; then
        ldd "$tree/bin/dtcheck" "$tree"/lib/dtcheck/*.so |
            sed -En 's/.*lib(yaml|benchmark).* => (.*) \(0x.*/\2/p' | sort -u |
            while read -r library; do cp -L "$library" "$tree/lib/borrowed"; done
    fi
    tar -cf - -C "$stage" dtcheck-gpu | gzip -2 >"$1" || refuse "$1 cannot be written"
    bytes=$(wc -c <"$1")
    echo "wrote $1 ($((bytes / 1000000)) MB)"
    ((bytes < MOST_BUNDLE_BYTES)) ||
        refuse "that is over 50 MB; build for fewer GPUs, as with CUDAARCHS=90"
}

enter_bundle() {
    local package needs borrowed
    borrowed=$root/lib/borrowed/$(python_version) || true
    export LD_LIBRARY_PATH=$root/lib/borrowed${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export DTCHECK_COMMIT=${DTCHECK_COMMIT-$(cat "$root/COMMIT")}
    for package in "${ORACLE_PACKAGES[@]}"; do
        needs=$package
        [[ $package != numpy ]] || needs='numpy; numpy.isdtype' # which came with numpy 2
        python_has "$needs" || export PYTHONPATH=$borrowed/$package${PYTHONPATH:+:$PYTHONPATH}
    done
}
