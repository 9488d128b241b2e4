"""`cmake --install` gives a tree that works wherever it is put."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

OUTSIDE = Path(__file__).with_name("outside")
PI = "bf16:0x4049 3.140625\n"


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    first = tmp_path_factory.mktemp("installed") / "first"
    subprocess.run(["cmake", "--install", build, "--prefix", first], check=True)
    return first.rename(first.with_name("moved here")).resolve()


def test_the_program_finds_its_parts_through_a_link(call, prefix, tmp_path):
    link = tmp_path / "dtcheck"
    link.symlink_to(prefix / "bin/dtcheck")
    assert call(link, "--prefix").stdout == f"{prefix}\n"
    for backend in ("reference", prefix / "share/dtcheck/examples/backend.py"):
        call(link, "run", "--backend", backend, "--json", "run.json", "cast/f32/bf16/values")
    call(link, "report", "run.json", "--markdown", "run.md")
    assert "conforms" in (tmp_path / "run.md").read_text()


def test_python_can_import_it(call, prefix):
    script = (
        "import dtcheck as d; print(d.__file__, d.check('abs/i8', backend='reference').verdict)"
    )
    packages = prefix / "lib/dtcheck/python"
    done = call(sys.executable, "-c", script, env={"PYTHONPATH": packages, "DTCHECK_BUILD": "none"})
    assert done.stdout == f"{packages}/dtcheck/__init__.py conforms\n"


def test_a_program_copied_alone_says_so(call, prefix, tmp_path):
    (tmp_path / "bin").mkdir()
    call("cp", prefix / "bin/dtcheck", "bin")
    assert "keep bin/ beside lib/" in call("bin/dtcheck", "run", status=2).stderr


def test_nothing_installed_leads_back_to_the_checkout(prefix):
    assert all(path.resolve().is_relative_to(prefix) for path in prefix.rglob("*"))


def test_only_dt_symbols_are_exported(call, prefix):
    mac = sys.platform == "darwin"
    libraries = [path for path in prefix.rglob("*") if path.suffix in (".so", ".dylib", ".a")]
    assert {"libdtcheck.a", "worker.so", "reference.so"} <= {path.name for path in libraries}
    for library in libraries:
        table = "-g" if mac or library.suffix == ".a" else "-D"
        rows = map(str.split, call("nm", table, "--defined-only", library).stdout.splitlines())
        names = [row[2].removeprefix("_" if mac else "") for row in rows if len(row) == 3]
        assert names, library
        assert [name for name in names if not name.startswith("dt_")] == [], library


def test_a_cmake_project_builds_programs_and_a_plugin(call, prefix):
    call("cmake", "-G", "Ninja", "-S", OUTSIDE, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", ".")
    assert call("./shared").stdout == call("./static").stdout == PI
    call("ctest", "--output-on-failure", "--no-tests=error")


def test_pkg_config_builds_a_program(call, prefix):
    env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "dtcheck", env=env).stdout)
    strict = "-std=c11", "-Wall", "-Wextra", "-Werror"
    call("cc", *strict, OUTSIDE / "program.c", *flags, f"-Wl,-rpath,{prefix}/lib")
    assert call("./a.out").stdout == PI
    version = call("pkg-config", "--modversion", "dtcheck", env=env).stdout
    assert call(prefix / "bin/dtcheck", "--version").stdout == f"dtcheck {version}"


def test_the_plugin_header_is_cpp_too(call, prefix):
    header = prefix / "include/dtcheck/plugin.h"
    call(
        "c++",
        "-std=c++17",
        "-Wall",
        "-Werror",
        "-fsyntax-only",
        "-include",
        header,
        "-xc++",
        os.devnull,
    )


def test_a_missing_libyaml_says_how_to_get_it(call, root):
    nowhere = "-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
    done = call("cmake", "-S", root, "-B", ".", "-DDTCHECK_BACKENDS=reference", *nowhere, status=1)
    assert "apt install libyaml-dev" in done.stderr


@pytest.mark.nightly
def test_clang_builds_it_all_without_a_warning(call, root):
    version = "" if sys.platform == "darwin" else "-14"
    compilers = {"CC": f"clang{version}", "CXX": f"clang++{version}"}
    call("cmake", "--preset", "test", "-S", root, "-B", ".", "-DDTCHECK_CUDA=OFF", env=compilers)
    call("cmake", "--build", ".")
    call("bin/dtcheck", "run", "--summary")
