#!/usr/bin/python3
"""Pulls each frame of a video from an appsink, and prints the objects in its metadata.

Usage: pipelines/appsink.py FILE_OR_URI
"""

import json
import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def print_objects(buffer: Gst.Buffer) -> None:
    """The buffer also has the pixels, behind `buffer.map()`."""
    fields = buffer.get_custom_meta("OasisRecordMeta").get_structure()
    for found in json.loads(fields.get_string("json"))["objects"]:
        print(f"{buffer.pts / Gst.SECOND:.2f}", found["name"], found["bbox"], flush=True)


def main(source: str) -> str | None:
    """Gives the error, if there is one."""
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "uridecodebin name=input caps=video/x-raw(ANY) expose-all-streams=false ! "
        "videoconvert ! "
        "oasisdescribe sections=objects ! appsink name=output sync=false max-buffers=2"
    )
    uri = source if "://" in source else Gst.filename_to_uri(source)
    pipeline.get_by_name("input").set_property("uri", uri)
    sink, bus = pipeline.get_by_name("output"), pipeline.get_bus()

    pipeline.set_state(Gst.State.PLAYING)
    try:
        while not (ending := bus.pop_filtered(Gst.MessageType.EOS | Gst.MessageType.ERROR)):
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                print_objects(sample.get_buffer())
    finally:
        pipeline.set_state(Gst.State.NULL)
    return ending.parse_error().gerror.message if ending.type == Gst.MessageType.ERROR else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
