#!/usr/bin/python3
"""Saves a picture, with the results drawn on it, for each track event.

    snapshots.py URI FOLDER [PROPERTY=VALUE...]

The properties are those of oasisdescribe, such as zones-file=zones.json. It needs Debian's
python3-gi, and the plugin on GST_PLUGIN_PATH.
"""

import json
import sys
import time
from pathlib import Path

import gi

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstVideo  # noqa: E402


def save(sample: Gst.Sample, folder: Path, run: str) -> None:
    fields = sample.get_buffer().get_custom_meta("OasisRecordMeta").get_structure()
    events = [one for one in json.loads(fields.get_string("json"))["events"] if "seq" in one]
    if not events:
        return
    caps = Gst.Caps.from_string("image/jpeg")
    jpeg = GstVideo.video_convert_sample(sample, caps, Gst.CLOCK_TIME_NONE)
    data = jpeg.get_buffer().extract_dup(0, jpeg.get_buffer().get_size())
    for event in events:
        path = folder / f"{run}-{event['seq']:06}-track{event['track']}-{event['action']}.jpg"
        with path.open("xb") as file:
            file.write(data)
        print(json.dumps(event | {"file": str(path)}), flush=True)


def main(uri: str, folder: str, *properties: str) -> None:
    Gst.init(None)
    source = "uridecodebin" if uri.startswith("file:") else "oasiscamerasrc"
    pipeline = Gst.parse_launch(
        f"{source} name=input ! videoconvert ! oasisdescribe name=oasis sections=objects,events ! "
        "oasisoverlay ! appsink name=output sync=false max-buffers=8"
    )
    pipeline.get_by_name("input").set_property("uri", uri)
    for setting in properties:
        name, value = setting.split("=", 1)
        if not pipeline.get_by_name("oasis").find_property(name):
            sys.exit(f"oasisdescribe has no property {name}")
        Gst.util_set_object_arg(pipeline.get_by_name("oasis"), name, value)
    Path(folder).mkdir(parents=True, exist_ok=True)

    output, run = pipeline.get_by_name("output"), time.strftime("%Y%m%d-%H%M%S")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while not (error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)):
            if sample := output.emit("try-pull-sample", Gst.SECOND):
                save(sample, Path(folder), run)
            elif output.get_property("eos") and pipeline.current_state == Gst.State.PLAYING:
                return
        sys.exit(error.parse_error().gerror.message)
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
