"""Flags, exit statuses and `oasis info`."""

import os
import re
import subprocess

import pytest


def test_flags_are_the_options(find_objects, samples):
    by_json = find_objects(samples.cat, "--options", '{"fields":["bbox"],"max_objects":1}')
    by_flags = find_objects("--fields", "bbox", samples.cat, "--max-objects=1")
    assert by_flags.lines == by_json.lines
    assert [list(found) for found in by_json.lines[0]["objects"]] == [["id", "name", "bbox"]]


def test_a_flag_overrides_the_json(find_objects, samples):
    result = find_objects("--classes=cat", "--options", '{"classes":["bus"]}', samples.cat)
    assert {found["name"] for found in result.lines[0]["objects"]} == {"cat"}


def test_a_bare_boolean_leaves_the_photo_alone(find_objects, samples):
    def count(*flags: str) -> int:
        return len(find_objects("--conf=0", *flags, samples.cat).lines[0]["objects"])

    assert count("--iou=0.1", "--nms") < count("--iou=0.1", "--nms=false")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage"),
        (["descibe"], "unknown command: descibe"),
        (["fetch", "detectr"], "unknown model: detectr"),
        (["describe"], "usage: oasis describe"),
        (["watch", "a", "b"], "usage: oasis watch"),
        (["describe", "a", "--conf"], "--conf needs a value"),
        (["describe", "a", "--conf", "0,5"], "invalid options: "),
        (["describe", "a", "--clases", "cat"], "classes"),
        (["describe", "a", "--max_objects", "3"], "hyphens"),
        (["describe", "a", "--options", "{conf:"], "invalid options: "),
        (["describe", "a", "--threads", "two"], "threads must be a whole number"),
        (["watch", "a", "--orientation", "sideways"], 'orientation cannot be "sideways"'),
        (["info", "--conf=1"], "unknown flag --conf"),
        (["info", "-x"], "unknown flag -x"),
    ],
)
def test_usage_errors(cli, arguments, message):
    result = cli(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_help(cli, find_objects):
    assert all(command in cli("--help").stdout for command in ["fetch", "describe", "watch"])
    assert "--max-objects N" in find_objects("--help").stdout
    for command in ["fetch", "describe", "form", "watch", "info"]:
        flags, examples = cli(command, "--help").stdout.split("Examples:")
        assert f"oasis {command}" in examples
        assert all(f"  {flag} " in flags for flag in re.findall(r"--[a-z-]+", examples))


def test_each_property_is_a_flag_of_watch(cli, system_python):
    script = (
        "import gi; gi.require_version('Gst', '1.0')\n"
        "from gi.repository import Gst; Gst.init(None)\n"
        "for name in ['oasisdescribe', 'oasisform', 'oasiscamerasrc']:\n"
        "    for spec in Gst.ElementFactory.make(name).list_properties():\n"
        "        if 'Oasis' in spec.owner_type.name and spec.flags & 2: print(spec.name)"
    )
    writable = set(system_python("-c", script).stdout.split())
    flags = set(re.findall(r"^  --([a-z-]+)", cli("watch", "--help").stdout, re.MULTILINE))
    assert writable - flags == {"post-messages", "schema-file", "uri"}


@pytest.mark.parametrize("command", ["describe", "watch"])
def test_missing_model_names_the_command(cli, samples, tmp_path, command):
    result = cli(command, samples.cat, status=1, OASIS_MODEL_DIR=tmp_path)
    assert "oasis fetch" in result.stderr
    assert result.stdout == ""


def test_describe_does_not_start_gstreamer(find_objects, samples, tmp_path):
    find_objects(samples.cat, GST_REGISTRY=tmp_path / "registry.bin")
    assert not (tmp_path / "registry.bin").exists()


def test_output_that_cannot_be_written(cli, samples):
    full = cli.under("bash", "-c", '"$@" >/dev/full', "bash")
    assert "No space left" in full("describe", samples.cat, status=1).stderr


def test_info(cli, tmp_path):
    models = cli("info").stdout.splitlines()[-2:]
    assert [(line.split()[1], line.split()[-1]) for line in models] == [
        ("detector", "ready"),
        ("vlm", "ready"),
    ]
    text = cli("info", "--model-dir", tmp_path, OASIS_CPU="c", OMP_NUM_THREADS=3).stdout
    assert f"cpu path: c\nthreads: 3\nmodel folder: {tmp_path}\n" in text
    assert "oasis fetch" in text


def test_more_threads_than_cores(cli, samples):
    on_one_core = cli.under("taskset", "-c", str(min(os.sched_getaffinity(0))))
    assert "threads: 1\n" in on_one_core("info", OMP_NUM_THREADS="").stdout
    crowded = on_one_core("describe", "--threads=8", samples.cat)
    assert crowded.stdout == cli("describe", samples.cat).stdout


def test_decimal_comma(cli, launch, samples, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    german = {"LOCPATH": tmp_path, "LC_ALL": "de_DE"}
    assert cli.under("bash", "-c", "locale decimal_point")(**german).stdout == ",\n"

    expected = cli("describe", "--conf=0.35", samples.cat).lines
    assert expected[0]["objects"]
    assert cli("describe", "--conf=0.35", samples.cat, **german).lines == expected
    pipeline = (
        f"oasisphotosrc location={samples.cat} ! oasisdescribe conf=0.35 location=- ! fakesink"
    )
    assert [line["record"] for line in launch(*pipeline.split(), **german).lines] == expected


def test_a_flag_is_not_taken_for_a_longer_one(cli):
    stderr = cli("watch", "clip.mp4", "--password", "hunter2", status=2).stderr
    assert "unknown flag --password; the nearest is --password-file" in stderr
    assert "hunter2" not in stderr
