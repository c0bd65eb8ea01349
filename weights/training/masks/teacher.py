"""Has SAM outline the objects that the detector finds in photos where they have no label.

python -m weights.training.masks.teacher COCO_FOLDER/train-people WORK_FOLDER

Writes model-labelled instances to WORK_FOLDER/taught.jsonl, a line a photo, and resumes.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from torch.nn import functional
from transformers import SamModel

from .. import loop
from ..detector import coco, network, reference, scores
from ..detector.reference import Detection
from ..loop import DEVICE

TEACHER = "facebook/sam-vit-base"
SIDE = 1024
LEAST_SCORE = 0.2
LEAST_CONFIDENCE = 0.85  # SAM's own
LEAST_BOX_AGREEMENT = 0.7  # an outline that does not fill its box is of something else
MOST_SHARED = 0.3  # of an outline with those before it; more, and it is a part or a repeat


def outline(model: SamModel, photo: Image.Image, objects: list[Detection]) -> np.ndarray:
    """A mask for each object, which is empty where SAM is unsure."""
    width, height = (round(side * SIDE / max(photo.size)) for side in photo.size)
    pixels = reference.normalize(np.array(photo.resize((width, height), Image.Resampling.BICUBIC)))
    boxes = torch.tensor([one.box for one in objects]) * torch.tensor([width, height] * 2)
    with loop.mixed_precision():
        features = model.get_image_embeddings(
            functional.pad(pixels, (0, SIDE - width, 0, SIDE - height)).to(DEVICE)
        )
    output = model(
        image_embeddings=features.float(),
        input_boxes=boxes[None].to(DEVICE),
        multimask_output=False,
    )
    logits = functional.interpolate(output.pred_masks[0], (SIDE, SIDE), mode="bilinear")
    logits = functional.interpolate(logits[..., :height, :width], photo.size[::-1], mode="bilinear")
    return (
        ((logits[:, 0] > 0) & (output.iou_scores.view(-1, 1, 1) >= LEAST_CONFIDENCE)).cpu().numpy()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    path = arguments.work / "taught.jsonl"
    arguments.work.mkdir(parents=True, exist_ok=True)
    path.touch()
    done = {json.loads(line)["photo"] for line in path.read_text().splitlines()}
    model = SamModel.from_pretrained(TEACHER).eval().requires_grad_(False).to(DEVICE)
    detector = network.Detr(network.on_device(network.published(), DEVICE))
    truth = COCO(arguments.photos / "instances.json")

    with path.open("a") as file:
        for photo in (one for one in coco.read_photos(arguments.photos) if one.id not in done):
            image = Image.open(photo.path).convert("RGB")
            found = [
                one for one in scores.calibrated(detector.detect(image)) if one.score >= LEAST_SCORE
            ]
            taken = np.any([truth.annToMask(one) for one in truth.imgToAnns[photo.id]], 0)
            instances = []
            for one, mask in zip(found, outline(model, image, found) if found else [], strict=True):
                runs = rle.encode(np.asfortranarray(mask))
                box = coco.corners(rle.toBbox(runs), *image.size)
                is_new = (mask & taken).sum() <= MOST_SHARED * mask.sum()
                if is_new and coco.iou(box, one.box) >= LEAST_BOX_AGREEMENT:
                    runs = rle.encode(np.asfortranarray(mask & ~taken))
                    runs["counts"], taken = runs["counts"].decode(), taken | mask
                    instances.append({"label": reference.labels().index(one.name), "mask": runs})
            print(json.dumps({"photo": photo.id, "instances": instances}), file=file, flush=True)


if __name__ == "__main__":
    main()
