"""pip gives a working dtcheck outside the checkout. The nightly tests download what it needs."""

import json
import os
import re
import shutil
import sys
import sysconfig
import tomllib
import venv

import pytest

CASE = "cast/f32/bf16/values"
PIP = sys.executable, "-m", "pip"
# A backend that names itself after what it can see.
REPORTER = """import json, sys
name, version = sys.prefix, json.dumps(sys.path)
def cast(x, dtype): return x.astype(dtype)
"""
# It is run, and checked by mypy. Only a real type makes an ignore needed, as --strict requires.
SCRIPT = """import sys
from typing import Any
import numpy as np
import dtcheck

def through_f32(x: Any, dtype: Any) -> Any:
    return x.astype("float32").astype(dtype)

result = dtcheck.check("cast/i32/i32/values", cast=through_f32, jobs=1)
case = result.cases[0]
assert not result.ok and case.inputs[0][case.wrong].size and "<style>" in result._repr_html_()
assert case.cause == "above_2^24" and "pytest" not in sys.modules
count: str = case.classes[0].wrong  # type: ignore[assignment]
mask: int = case.wrong  # type: ignore[assignment]

chip = {"name": "chip8", "exponent_bits": 4, "mantissa_bits": 3, "bias": 11, "specials": "fnuz"}
dtcheck.check("cast/u8/chip8/values", backend="reference", formats=[chip]).assert_ok()
own = dtcheck.check_function(np.negative, reference=np.negative, dtypes=["f8e5m2"], jobs=1)
own.assert_ok()
verdict: int = own.verdict  # type: ignore[assignment]
"""


def make_environment(folder):
    venv.create(folder, symlinks=True)
    return folder.resolve()


def site_of(environment):
    (site,) = environment.glob("lib/python*/site-packages")
    return site


def borrowing_ours(environment):
    """Saves a download. A folder that is named so has its own .pth files passed over."""
    (site_of(environment) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return environment


@pytest.fixture
def environment(tmp_path):
    return make_environment(tmp_path / "an environment")


@pytest.fixture
def install(call, environment):
    return lambda *what: call(*PIP, "--python", environment / "bin/python", "install", *what)


@pytest.fixture
def check_every_part(call, root, environment, tmp_path):
    def check(*built_in):
        dtcheck, python = environment / "bin/dtcheck", environment / "bin/python"
        version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
        assert call(dtcheck, "--version").stdout == f"dtcheck {version}\n"
        prefix = call(dtcheck, "--prefix").stdout.strip()
        assert prefix == str(site_of(environment) / "dtcheck")

        example = f"{prefix}/share/dtcheck/examples/plugin.c"
        call("cc", "-shared", "-fPIC", "-I", f"{prefix}/include", example, "-o", "plugin.so")
        for backend in (*built_in, "./plugin.so"):
            call(dtcheck, "run", "--backend", backend, CASE)
        stock = "--backend", "numpy", "--profile", "numpy"
        call(dtcheck, "run", *stock, "--json", "numpy.json", "cast/f64/bf16/values")
        call(dtcheck, "oracle", "--out", "pack", "cast/bool/u8")
        call(dtcheck, "history", "add", "history.db", "numpy.json")
        call(dtcheck, "report", "numpy.json", "--history", "history.db")
        assert "cast/f64/bf16" in (tmp_path / "report.html").read_text()

        for part in ("oracle", "reports", "backends.abi"):
            found = call(python, "-c", f"import dtcheck.{part} as part; print(part.__file__)")
            assert found.stdout.startswith(prefix)
        (tmp_path / "script.py").write_text(SCRIPT)
        (tmp_path / "dtcheck/oracle").mkdir(parents=True)  # as where a checkout lies
        call(python, "script.py")
        call(sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "script.py")
        assert "DTCHECK_CUDA=ON" in call(dtcheck, "run", "--backend", "cuda", status=2).stderr

    return check


@pytest.fixture
def quick_settings(call, build):
    """Our own build's, if ccache can then reuse its objects; otherwise no optimisation."""
    ours = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    ccache = shutil.which(ours["CCACHE_PROGRAM"])
    # With a base_dir, the key of an object depends on where the build folder is.
    if not ccache or call(ccache, "--get-config", "base_dir").stdout.strip():
        return ["cmake.build-type=None"]
    return [f"cmake.define.{name}={ours[name]}" for name in ("CMAKE_C_COMPILER", "DTCHECK_WERROR")]


def test_a_wheel_built_with_nothing_optional(
    call, root, quick_settings, environment, install, check_every_part, tmp_path
):
    settings = [
        *quick_settings,
        "cmake.define.DTCHECK_BACKENDS=reference;python;examples",
        "cmake.define.CMAKE_DISABLE_FIND_PACKAGE_benchmark=ON",
        "cmake.define.CMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
    ]
    flags = [f"--config-settings={setting}" for setting in settings]
    call(*PIP, "wheel", "--no-deps", "--no-build-isolation", *flags, root)
    install("--no-deps", "--no-compile", *tmp_path.glob("dtcheck-*-py3-none-*.whl"))
    borrowing_ours(environment)
    check_every_part("reference")

    dtcheck = environment / "bin/dtcheck"
    assert "install Google Benchmark" in call(dtcheck, "bench", status=2).stderr
    assert "install oneDNN" in call(dtcheck, "run", "--backend", "onednn", status=2).stderr

    def reporter(**env):
        (tmp_path / "reporter.py").write_text(REPORTER)
        done = call(dtcheck, "run", "--backend", "reporter.py", "--json", "-", CASE, env=env)
        return json.loads(done.stdout)

    own = reporter(PATH=f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert own["command"] == "dtcheck run --backend reporter.py"
    assert reporter()["backend"]["name"] == str(environment)
    other = borrowing_ours(make_environment(tmp_path / "another"))
    seen = reporter(DTCHECK_PYTHON=other / "bin/python")["backend"]
    assert seen["name"] == str(other)
    assert str(site_of(environment)) not in json.loads(seen["version"])
    bare = {"DTCHECK_PYTHON": make_environment(tmp_path / "bare") / "bin/python"}
    call(dtcheck, "compare", "numpy.json", "numpy.json", env=bare)

    call(*PIP, "--python", environment / "bin/python", "uninstall", "--yes", "dtcheck")
    assert list(environment.rglob("*dtcheck*")) == []


@pytest.mark.nightly
def test_an_sdist(call, root, install, check_every_part, tmp_path):
    call(sys.executable, "-m", "build", "--sdist", "--outdir", ".", root)
    install("--no-cache-dir", *tmp_path.glob("dtcheck-*.tar.gz"))
    check_every_part("reference", "cpu")


@pytest.mark.nightly
def test_a_git_url(root, install, check_every_part):
    install(f"git+{root.as_uri()}")
    check_every_part("reference", "cpu")


@pytest.mark.nightly
@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux")
def test_a_repaired_wheel_needs_no_package(
    call, root, environment, install, check_every_part, tmp_path
):
    tools = make_environment(tmp_path / "tools") / "bin"
    call(*PIP, "--python", tools / "python", "install", "auditwheel", "patchelf")
    call(*PIP, "wheel", "--no-deps", root)
    path = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    call(tools / "auditwheel", "repair", *tmp_path.glob("*.whl"), env=path)
    install(*tmp_path.glob("wheelhouse/*.whl"))
    check_every_part("reference", "cpu")
    call(environment / "bin/dtcheck", "bench", "--min-time", 0.001, "--elements", 64, "add/f32")

    tree = site_of(environment) / "dtcheck"
    loaded = call("ldd", tree / "bin/dtcheck", *tree.rglob("*.so")).stdout.splitlines()
    outside = {
        line.split(".so")[0].strip() for line in loaded if "=>" in line and str(tree) not in line
    }
    assert outside <= {"libc", "libdl", "libm", "libpthread", "libgcc_s", "libstdc++"}
