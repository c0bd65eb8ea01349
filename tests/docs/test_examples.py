"""Runs every `sh`, `python` and `c` block of README.md and docs/, without a network.

A camera, a screen or a broker gets a stand-in from STAND_INS. A command is left out only if it
matches LEFT_OUT, as when the page gives it a comment with "needs" in it. pytest lists each.
"""

import re
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, ROUTES, blocks

pytestmark = pytest.mark.slow

CAMERA = r"\b(v4l2src|libcamerasrc|oasiscamerasrc)( [\w-]+=\S+)*"
TWO_FRAMES = "videotestsrc is-live=true num-buffers=2"

# In this order.
STAND_INS = {
    CAMERA + "(?= ! image/jpeg)": TWO_FRAMES + " ! jpegenc",
    CAMERA: TWO_FRAMES,
    r"\bautovideosink\b": "fakesink",
    r"\buri=(rtsp\w?|file)://\S+": "uri=file://$PWD/clip.mp4",
    r"rtsp\w?://[^\s'\"]+|/dev/video\d": "clip.mp4",
    r" --wait\b| --password-file \S+": "",  # which only a camera takes
    r"(mqtt://(\w+@)?)[\w.]+": r"\g<1>127.0.0.1",
    r"\bmosquitto_sub -h \S+": "mosquitto_sub -C 1 -W 60 -h 127.0.0.1",
}

BROKER = """printf 'user root\\nlistener 1883\\nallow_anonymous true\\n' >broker.conf
/usr/sbin/mosquitto -c broker.conf &
"""

LEFT_OUT = {
    r"#.*\bneeds\b": "the page says what it needs",
    r"\b(rtspsrc|souphttpsrc)\b": "needs a network camera",
    r" \[[A-Z]": "is a synopsis",
    r"^tests/run\b": "runs these tests",
    r"\btests[./]bench\b": "is a benchmark",
    r"\bweights\.training\b": "trains, from outside data",
    r"\b(pip (install|wheel)|meson (setup|install)|dpkg-buildpackage)\b": "see test_routes.py",
}

# What a piece of C without an #include may take for granted.
FRAGMENT = """#include <oasis/oasis.h>
void example(OasisContext *context, OasisOptions *options, OasisPicture picture, GError **error)
{{
{}}}
"""


def examples(language):
    return pytest.mark.parametrize(
        "text",
        [
            pytest.param(block.text, id=f"{block.page}:{block.line}")
            for block in blocks()
            if block.language == language and (block.page, block.heading) not in ROUTES
        ],
    )


@pytest.fixture(scope="module")
def shell(new_shell, build_dir, tmp_path_factory):
    """With the tests' own build installed, which saves compiling."""
    stage = tmp_path_factory.mktemp("stage")
    install = ["meson", "install", "--quiet", "--no-rebuild", "-C", build_dir, "--destdir", stage]
    subprocess.run(install, check=True)
    (description,) = stage.glob("**/oasis.pc")
    description.write_text(description.read_text().replace("prefix=/", f"prefix={stage}/", 1))
    libraries = description.parent.parent
    shell = new_shell(
        LD_LIBRARY_PATH=libraries,
        GST_PLUGIN_PATH=libraries / "gstreamer-1.0",
        PKG_CONFIG_PATH=description.parent,
        PYTHONPATH=build_dir / "engine/python",
        G_DEBUG="fatal-criticals",
    )
    shell.environment["PATH"] = f"{stage}/usr/local/bin:{shell.environment['PATH']}"
    return shell


@examples("sh")
def test_commands(shell, folder, text):
    for name in ["pipelines", "docs"]:
        (folder / name).symlink_to(ROOT / name)
    script, left_out = "", []
    for command in re.findall(r"(?:.*\\\n)*.*\n", text):
        if reasons := [why for pattern, why in LEFT_OUT.items() if re.search(pattern, command)]:
            left_out.append(f"{command.split()[0]} ({reasons[0]})")
            continue
        for pattern, stand_in in STAND_INS.items():
            command = re.sub(pattern, stand_in, command)
        script += command
    shell(BROKER + script if "mqtt" in script else script, folder)
    if left_out:
        pytest.skip("passed, but for: " + "; ".join(left_out))


@examples("python")
def test_python(shell, folder, text):
    (folder / "example.py").write_text(text)
    python = "/usr/bin/python3" if "import gi" in text else sys.executable
    shell(f"{python} example.py file://$PWD/clip.mp4", folder)


@examples("c")
def test_c(shell, folder, text):
    """A whole program runs. Anything else must compile and link."""
    (folder / "example.c").write_text(text if "#include" in text else FRAGMENT.format(text))
    build = "${CC:-cc} -Wall -Werror example.c -o example $(pkg-config --cflags --libs oasis)"
    library = " -shared -fPIC -Wl,--no-undefined"
    shell(build + ("\n./example" if "main(" in text else library), folder)


def test_no_code_hides_under_another_label():
    labels = {block.language for block in blocks()}
    assert labels <= {"sh", "python", "c"} | {"", "json", "yaml", "ini", "text", "mermaid"}
