#!/usr/bin/env python3
"""Describes a folder of photos and videos with Ray Data, and writes the records as Parquet."""

import argparse
import json
import math
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import pillow_heif
import pyarrow as pa
import ray
from oasis import ImageError, Oasis
from PIL import Image

VIDEO_SUFFIXES = {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".ts", ".webm"}
MAX_BLOCKS = 10_000  # of files; a block is what a worker takes at a time

# Stated, since a block without videos or errors would otherwise get other types.
COLUMNS = pa.schema(
    [
        ("path", pa.string()),
        ("seconds", pa.float64()),
        ("names", pa.list_(pa.string())),
        ("record", pa.string()),
        ("error", pa.string()),
        ("worker", pa.string()),
    ]
)


def frames(path: Path, every: float) -> Iterator[tuple[float, Image.Image]]:
    """The first frame of each period, upright."""
    with av.open(path) as video:
        last_period = None
        for frame in video.decode(video=0) if video.streams.video else ():
            seconds = (frame.time or 0) - (video.start_time or 0) / av.time_base
            period = math.floor(round(seconds / every, 6))
            if period != last_period:
                last_period = period
                width = round(frame.width * (video.streams.video[0].sample_aspect_ratio or 1))
                image = frame.to_image(width=width, height=frame.height)
                yield seconds, image.rotate(frame.rotation, expand=True)
    if last_period is None:
        raise ImageError("invalid image: the file holds no video frames")


def printable(text: object) -> str:
    """Parquet takes only UTF-8, and file names may be any bytes."""
    return os.fsencode(str(text)).decode(errors="backslashreplace")


class Describer:
    """Ray makes one for each worker, so the models are loaded once there."""

    def __init__(self, threads: int, every: float, options: dict[str, Any]) -> None:
        pillow_heif.register_heif_opener()
        self.model, self.every, self.options = Oasis(threads=threads), every, options
        self.name = f"{socket.gethostname()}:{os.getpid()}"

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for name in batch["path"].to_pylist():
            path = Path(os.fsdecode(name))
            common = {"path": printable(path), "worker": self.name}
            yield pa.Table.from_pylist([common | row for row in self.rows(path)], COLUMNS)

    def rows(self, path: Path) -> Iterator[dict[str, Any]]:
        """A bad file gives a row. Bad options or a missing model stop the job."""
        try:
            is_video = path.suffix.lower() in VIDEO_SUFFIXES
            for seconds, picture in frames(path, self.every) if is_video else [(None, path)]:
                record = self.model.describe(picture, **self.options)
                names = [found["name"] for found in record.get("objects", [])]
                yield {"seconds": seconds, "names": names, "record": json.dumps(record)}
        except (ImageError, av.FFmpegError) as error:
            yield {"error": printable(error)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a folder that every worker sees at this path")
    parser.add_argument("output", type=Path, help="a new folder, likewise")
    parser.add_argument("--workers", type=int, help="default: as many as the cluster has room for")
    parser.add_argument("--threads", type=int, default=1, help="for each worker; default: 1")
    parser.add_argument("--every", type=float, default=1, help="seconds between frames; default: 1")
    parser.add_argument("--options", type=json.loads, default={}, help="the record's, as JSON")
    arguments = parser.parse_args()
    if not arguments.every > 0 or arguments.threads < 1:
        parser.error("--every and --threads must be more than 0")
    if arguments.output.exists():
        parser.error(f"{arguments.output} is there already")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    root = arguments.archive.resolve()
    names = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    paths = sorted(root / name for name in names if not any(p[0] == "." for p in name.parts))
    if not paths:
        raise SystemExit(f"no files in the folder {arguments.archive}")

    ray.init()
    room = int(ray.cluster_resources()["CPU"]) // arguments.threads
    workers = min(arguments.workers or room, len(paths))
    if not 0 < workers <= room:
        raise SystemExit(f"the cluster has room for {room} workers of {arguments.threads} threads")
    ray.data.DataContext.get_current().wait_for_min_actors_s = 600

    files = ray.data.from_items(
        [{"path": os.fsencode(path)} for path in paths],
        override_num_blocks=min(len(paths), MAX_BLOCKS),
    )
    rows = files.map_batches(
        Describer,
        fn_constructor_args=(arguments.threads, arguments.every, arguments.options),
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=arguments.threads,
    )
    # The workers hold every core, so the writing must ask for none.
    rows.write_parquet(
        str(arguments.output.resolve()), min_rows_per_file=10_000, ray_remote_args={"num_cpus": 0}
    )


if __name__ == "__main__":
    main()
