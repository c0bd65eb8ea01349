"""Has SAM outline the objects that the detector finds in photos where they have no label.

python -m weights.training.masks.teacher COCO_FOLDER/train-people WORK_FOLDER

Writes model-labelled instances to WORK_FOLDER/taught.jsonl, a line a photo, and resumes.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from pycocotools import mask as rle
from torch.nn import functional
from transformers import SamConfig, SamModel

from ..detector import coco, reference, scores
from ..detector.reference import Detection
from ..detector.stages import engine_stages

TEACHER = "facebook/sam-vit-base"
SIDE = 512  # half of SAM's own: a fifth of the work, and these photos are hardly larger
LEAST_SCORE = 0.45
LEAST_CONFIDENCE = 0.82  # SAM's own; what passes has a mean IoU of 0.79 with COCO's masks
LEAST_BOX_AGREEMENT = 0.7  # an outline that does not fill its box is of something else


def load_teacher() -> SamModel:
    weights = SamModel.from_pretrained(TEACHER).state_dict()
    config: Any = SamConfig.from_pretrained(TEACHER)
    config.vision_config.image_size = config.prompt_encoder_config.image_size = SIDE
    config.prompt_encoder_config.image_embedding_size = SIDE // config.vision_config.patch_size
    model = SamModel(config)
    for name, wanted in model.state_dict().items():
        if weights[name].shape == wanted.shape:
            continue
        if name.endswith("pos_embed"):
            weights[name] = functional.avg_pool2d(weights[name].movedim(3, 1), 2).movedim(1, 3)
        else:  # relative positions, of which the nearer half is left
            weights[name] = weights[name].narrow(0, len(wanted) // 2 + 1, len(wanted))
    model.load_state_dict(weights)
    return model.eval().requires_grad_(False)


def outline(model: SamModel, photo: Image.Image, objects: list[Detection]) -> np.ndarray:
    """A mask for each object, which is empty where SAM is unsure."""
    width, height = (round(side * SIDE / max(photo.size)) for side in photo.size)
    pixels = reference.normalize(np.array(photo.resize((width, height), Image.Resampling.BICUBIC)))
    boxes = torch.tensor([one.box for one in objects]) * torch.tensor([width, height] * 2)
    with torch.autocast("cpu", torch.bfloat16):
        features = model.get_image_embeddings(
            functional.pad(pixels, (0, SIDE - width, 0, SIDE - height))
        )
    output = model(
        image_embeddings=features.float(), input_boxes=boxes[None], multimask_output=False
    )
    logits = functional.interpolate(output.pred_masks[0], (SIDE, SIDE), mode="bilinear")
    logits = functional.interpolate(logits[..., :height, :width], photo.size[::-1], mode="bilinear")
    return ((logits[:, 0] > 0) & (output.iou_scores.view(-1, 1, 1) >= LEAST_CONFIDENCE)).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    path = arguments.work / "taught.jsonl"
    path.touch()
    done = {json.loads(line)["photo"] for line in path.read_text().splitlines()}
    model = load_teacher()

    with engine_stages() as stages, path.open("a") as file:
        for photo in (one for one in coco.read_photos(arguments.photos) if one.id not in done):
            image = Image.open(photo.path).convert("RGB")
            found = scores.calibrated(reference.from_stages(stages(np.array(image), 640)))
            found = [one for one in found if one.score >= LEAST_SCORE]
            labelled = coco.match(found, photo.truths)
            found = [one for one, has_label in zip(found, labelled, strict=True) if not has_label]
            instances = []
            for one, mask in zip(found, outline(model, image, found) if found else [], strict=True):
                runs = rle.encode(np.asfortranarray(mask))
                box = coco.corners(rle.toBbox(runs), *image.size)
                if coco.iou(box, one.box) >= LEAST_BOX_AGREEMENT:
                    runs["counts"] = runs["counts"].decode()
                    instances.append({"name": one.name, "mask": runs})
            print(json.dumps({"photo": photo.id, "instances": instances}), file=file, flush=True)


if __name__ == "__main__":
    main()
