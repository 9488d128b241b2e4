import pytest


@pytest.fixture(scope="session")
def pack(dtcheck):
    return dtcheck("oracle").stdout.strip()


@pytest.fixture(scope="session")
def misbehaving(build, pack):
    """The flags that run misbehaving.c, with its cast to bf16 misbehaving as `how` says."""

    def flags(how="well"):
        return (
            "--backend",
            build / "tests/misbehaving.so",
            "--option",
            f"bf16={how}",
            "--oracle",
            pack,
        )

    return flags


@pytest.fixture(scope="session")
def refusal(dtcheck):
    """Runs a command that must give status 2 and one line on stderr, and returns that line."""

    def run(*arguments, **options):
        (line,) = dtcheck(*arguments, status=2, **options).stderr.splitlines()
        return line

    return run


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def altered(build, pack):
    """The flags that run altered_reference.c with these options."""

    def flags(**options):
        pairs = (part for item in options.items() for part in ("--option", "{}={}".format(*item)))
        return ("--backend", build / "tests/altered_reference.so", "--oracle", pack, *pairs)

    return flags
