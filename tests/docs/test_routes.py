"""Each way to install, by the docs' own commands, in a new home and from a checkout that then goes.

Each build takes a core-minute or more, so there are three: the folder, the .deb and the wheel.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.docs import pages
from tests.docs.pages import ROOT, code_of

pytestmark = pytest.mark.slow

FIRST_RUN = ("docs/install.md", "First run")
C_EXAMPLE = ("docs/c-api.md", "Building against it")
BOTH_ELEMENTS = """
echo '{"person": {"type": "boolean"}}' >person.json
gst-launch-1.0 -q oasisphotosrc location=photo.jpg ! oasisdescribe sections=objects location=- ! \
    oasisform schema-file=person.json location=- ! oasisoverlay ! fakesink
"""

READ_PARQUET = """python -c '
import json, pyarrow.parquet
print(json.dumps(pyarrow.parquet.read_table("records").to_pylist()))'
"""


@contextmanager
def checkout(shell):
    """The files that git would commit, in a repository of their own."""
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    folder = shell.home / "oasis"
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell("git init -q; git add .; git -c user.name=x -c user.email=x commit -qm x", folder)
    yield folder
    shutil.rmtree(folder)


def assert_works(shell, folder, profile):
    """The command, the elements and the C example."""
    (folder / "pipelines").mkdir()
    shutil.copy(ROOT / "pipelines/describe.c", folder / "pipelines")
    script = "".join([profile, *code_of(FIRST_RUN), *code_of(C_EXAMPLE), BOTH_ELEMENTS])
    command, line, example, objects, form = map(json.loads, shell(script, folder).splitlines())
    assert command == example
    for record in [command, line["record"], objects["record"]]:
        assert record["objects"][0]["name"] == "person"
    assert form["form"]["person"]["value"] is True


def exports(library: Path) -> set[str]:
    return set(subprocess.check_output(["nm", "-jD", "--defined-only", library], text=True).split())


def test_into_a_folder(new_shell, folder):
    shell = new_shell()
    install, profile = code_of(pages.FOLDER)
    with checkout(shell) as source:
        shell("".join([*code_of(pages.BUILD_NEEDS), install]), source)
    assert_works(shell, folder, profile)

    prefix = shell.home / ".local"
    header = (prefix / "include/oasis/oasis.h").read_text()
    declared = set(re.findall(r"^OASIS_API [^(]*?(\w+)\(", header, re.M))
    assert exports(prefix / "lib/liboasis.so") == declared
    assert "[liboasis.so.0]" in shell("readelf -d lib/liboasis.so | grep SONAME", prefix)
    assert (prefix / "share/doc/oasis/text-weights.md").is_file()
    # The command and the plugin find the library by themselves.
    shell("bin/oasis --version; gst-inspect-1.0 lib/gstreamer-1.0/libgstoasis.so", prefix)


def test_debian_package(new_shell, folder):
    """The package is unpacked, so that the system stays as it is."""
    shell = new_shell()
    with checkout(shell) as source:
        shell("".join(code_of(pages.DEBIAN_PACKAGE)), source)
    shell("dpkg-deb --extract gstreamer1.0-oasis_*.deb root", shell.home)

    plugins = shell("pkg-config --variable=pluginsdir gstreamer-1.0", folder).strip()
    libraries = f"{shell.home}/root{Path(plugins).parent}"
    profile = f"""
        export PATH=~/root/usr/bin:$PATH GST_PLUGIN_PATH=~/root{plugins}
        export LD_LIBRARY_PATH={libraries}:{Path(plugins).parent} # Debian's own OpenMP
        export PKG_CONFIG_PATH={libraries}/pkgconfig
        sed -i "s,^prefix=,&$HOME/root," {libraries}/pkgconfig/oasis.pc
    """
    assert_works(shell, folder, profile)
    versions = "dpkg-deb --field ~/gstreamer1.0-oasis_*.deb Version; oasis --version"
    package, _, command = shell(profile + versions, folder).split()
    assert package == command


@pytest.fixture(scope="module")
def pip_shell(new_shell):
    """After the install from a git URL, which also fetches into an empty model folder."""
    shell = new_shell(HF_HUB_CACHE=HF_HUB_CACHE, PIP_COMPILE="false")
    del shell.environment["OASIS_MODEL_DIR"]
    with checkout(shell) as source:
        shell("".join(code_of(pages.GIT_URL)), source, online=True)
    return shell


def assert_describes(shell, folder, environment):
    (folder / "example.py").write_text(*code_of(("docs/python.md", "Python"), "python"))
    first, *_, cars = shell(f"~/{environment}/bin/python example.py", folder).splitlines()
    assert first.startswith("person [")
    assert cars == "0"


def test_pip_from_a_git_url(pip_shell, folder):
    assert_describes(pip_shell, folder, "oasis-venv")


def test_pip_from_a_wheel(pip_shell, folder):
    pip_shell("".join(code_of(pages.WHEEL)), folder, online=True)
    assert_describes(pip_shell, folder, "other-venv")

    (extension,) = pip_shell.home.glob("other-venv/lib/*/site-packages/oasis/*.abi3.so")
    assert exports(extension) == {"PyInit__engine"}
    assert (extension.parent / "py.typed").is_file()


def test_archive_on_ray(pip_shell, folder, samples):
    """Two workers, on a network that has only loopback."""
    install, describe = "".join(code_of(pages.RAY)).splitlines(keepends=True)
    profile = ". ~/oasis-venv/bin/activate; export RAY_USAGE_STATS_ENABLED=0\n"
    pip_shell(profile + install, folder, online=True)

    archive = folder / "archive"
    shutil.copytree(folder / "holiday", archive / "holiday")
    shutil.copy(folder / "clip.mp4", archive / "clip.MP4")
    shutil.copy(samples.cat, archive / os.fsdecode(b"chat \xe9.png"))
    (archive / "cut.jpg").write_bytes((folder / "photo.jpg").read_bytes()[:3000])
    (archive / "page.mp4").write_text("<html>Not found</html>")
    (archive / ".DS_Store").touch()
    heic = "import PIL.Image, pillow_heif as h; h.from_pillow(PIL.Image.open('photo.jpg'))"
    pip_shell(f"{profile}python -c \"{heic}.save('archive/phone.heic')\"", folder)

    (folder / "pipelines").symlink_to(ROOT / "pipelines")
    start = (
        "ray get-auth-token --generate >/dev/null\n"
        "ray start --head --num-cpus=2 --node-ip-address=127.0.0.1 --include-dashboard=false\n"
    )
    with tempfile.TemporaryDirectory() as short:  # pytest's paths are too long for sockets
        profile += f"export RAY_TMPDIR={short}\n"
        output = pip_shell(profile + start + describe + READ_PARQUET, folder)
    rows = json.loads(output.splitlines()[-1])

    found = [
        (os.path.relpath(row["path"], archive), row["seconds"], row["names"] and row["names"][0])
        for row in rows
    ]
    assert sorted(found) == [
        ("chat \\xe9.png", None, "cat"),
        ("clip.MP4", 0, "person"),
        ("clip.MP4", 1, "person"),
        ("cut.jpg", None, None),
        ("holiday/1.jpg", None, "person"),
        ("holiday/2.jpg", None, "person"),
        ("page.mp4", None, None),
        ("phone.heic", None, "person"),
    ]
    for row in rows:
        assert bool(row["error"]) == (row["record"] is None) == (row["names"] is None)
        assert row["error"] or list(json.loads(row["record"])) == ["objects"]
    assert len({row["worker"] for row in rows}) == 2
