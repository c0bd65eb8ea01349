"""Thins the detector, with the published one as its teacher on unlabelled photos.

Writes WORK/patch.safetensors.
"""

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from .. import loop
from ..loop import DEVICE
from . import coco, network, patch, scores, views
from .network import STAGES, Detr, Outputs
from .student import Student
from .views import uniform

PHOTOS = ("coco/train", "coco/train-people", "text/train/streets")
_THINNED_FROM, _THINNED_BY = 0.02, 0.45  # shares of the schedule
_DEFAULT_CONF = 0.3


def collage(album: views.Album, chances: Tensor, count: int) -> Tensor:
    """Views with pieces of each other pasted in, so that few photos give many scenes."""
    shape, chosen = views.random_shape(), chances.multinomial(count, replacement=True)
    pixels = album.draw(chosen, album.grid(chosen, shape, 0.7), "reflection")
    rows, columns = (torch.linspace(0, 1, side, device=DEVICE) for side in shape)
    for shift in (1, 2):
        x, y = uniform(0, 1, 2, count, 1, 1, 1)
        across, down = uniform(0.15, 0.55, 2, count, 1, 1, 1)
        inside = ((columns - x).abs() < across) & ((rows[:, None] - y).abs() < down)
        opacity = uniform(0, 4, count, 1, 1, 1).clamp(max=1) * (
            uniform(0, 1, count, 1, 1, 1) < 0.45
        )
        pixels = pixels.lerp(pixels.roll(shift, 0), inside * opacity)
    return views.photographed(pixels)


def _relative_error(ours: Tensor, theirs: Tensor) -> Tensor:
    return functional.mse_loss(ours.float(), theirs.float()) / theirs.float().var()


def disagreement(ours: Outputs, theirs: Outputs) -> Tensor:
    """In what is found, and in the features that it is found from."""
    wanted = theirs.logits.log_softmax(2)
    is_object = 1 - wanted[..., -1].exp()
    names = functional.kl_div(ours.logits.log_softmax(2), wanted, reduction="none", log_target=True)
    sides = theirs.boxes[..., 2:].repeat(1, 1, 2) + 0.05
    boxes = ((ours.boxes - theirs.boxes).abs() / sides).mean(2).log1p()
    return (
        (names.sum(2) * (0.5 + is_object)).mean()
        + 2 * (boxes * is_object).sum() / is_object.sum()
        + _relative_error(ours.decoded, theirs.decoded)
        + 2 * _relative_error(ours.encoded, theirs.encoded)
        + _relative_error(ours.projected, theirs.projected)
    )


def _stage_error(ours: Tensor, theirs: Tensor, kept: Tensor, gate: Tensor) -> Tensor:
    """On a sample of the pixels. It holds the early layers in place, for the mask head too."""
    step = max(ours.shape[2] // 30, 1)
    ours, theirs = (one[:, :, ::step, ::step].movedim(1, 3) for one in (ours, theirs))
    return _relative_error(ours * gate, theirs[..., kept] * gate)


def main() -> None:
    parser = loop.parser(__doc__, steps=6000)
    parser.set_defaults(batch=32)
    parser.add_argument("--budget", type=float, required=True, help="see Student.cost(); in 1e9")
    options = parser.parse_args()
    published = network.published()
    start = patch.applied(published, options.start) if options.start else published
    start, teacher = network.on_device(start, DEVICE), Detr(network.on_device(published, DEVICE))

    paths = [path for folder in PHOTOS for path in sorted((options.data / folder).glob("*.jpg"))]
    album = views.Album(paths)
    chances = torch.tensor([0.4 if "streets" in p.parts else 1.0 for p in paths], device=DEVICE)
    student = Student(start, collage(album, chances, options.batch))
    first_cost, budget = student.cost(student.sizes), options.budget * 1e9
    kept = [
        start.get(f"stage.{n}.kept", torch.arange(student.sizes[f"stage.{n}"], device=DEVICE))
        for n in range(STAGES)
    ]

    def loss_at(progress: float) -> Tensor:
        left = min(max((_THINNED_BY - progress) / (_THINNED_BY - _THINNED_FROM), 0), 1)
        student.thin_to(budget + (first_cost - budget) * left**2)
        pixels, gates = collage(album, chances, options.batch), student.by_group(student.gates)
        weights = student.weights()
        with loop.mixed_precision():
            theirs, ours = teacher(pixels), Detr(weights)(pixels)
        early = (
            _stage_error(ours.stages[n], theirs.stages[n], kept[n], gates[f"stage.{n}"])
            for n in range(STAGES - 1)
        )
        return disagreement(ours, theirs) + 0.2 * sum(early)

    dev = coco.read_photos(options.data / "coco/dev")

    def f1(model: Detr) -> float:
        seen = (scores.calibrated(model.detect(Image.open(photo.path))) for photo in dev)
        found = [[one for one in some if one.score >= _DEFAULT_CONF] for some in seen]
        return coco.f1(found, [photo.truths for photo in dev])

    def report() -> str:
        cost = student.cost(student.counts()) / 1e9
        return f"cost {cost:.1f}, dev F1 {f1(Detr(student.cut_out() | rest)):.4f}"

    rest = {
        name: value
        for name, value in start.items()
        if not name.startswith(network.BACKBONE) and name.rpartition(".")[0] not in student.links
    }
    print(f"cost {first_cost / 1e9:.1f}; the teacher's dev F1 is {f1(teacher):.4f}", flush=True)
    loop.train(student, options, loop.Rates(0.002, 0.001, 0), loss_at, report)
    gates = student.by_group(student.gates.bool())
    left = {f"stage.{n}.kept": kept[n][gates[f"stage.{n}"]].int() for n in range(STAGES)}
    patch.save(student.cut_out() | left, options.work / "patch.safetensors")
    print({group.removeprefix(network.BACKBONE): n for group, n in student.counts().items()})


if __name__ == "__main__":
    main()
