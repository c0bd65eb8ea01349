"""The published model in transformers, in f32."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from transformers import Idefics3ForConditionalGeneration, PreTrainedTokenizerFast

from tests.published import published_folder

from .probe import Question

SIDE, PICTURE_TOKENS = 512, 64


def tile(photo: Image.Image) -> np.ndarray:
    return np.array(photo.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def normalised(pixels: np.ndarray) -> Tensor:
    return torch.from_numpy(pixels).permute(2, 0, 1)[None] / 127.5 - 1


class Reference:
    def __init__(self) -> None:
        self.model: Any = Idefics3ForConditionalGeneration.from_pretrained(
            published_folder("vlm"), dtype=torch.float32
        )
        self.model.eval().requires_grad_(False)
        # AutoTokenizer would drop the file's rule for digits.
        published = str(published_folder("vlm") / "tokenizer.json")
        self.tokenizer: Any = PreTrainedTokenizerFast(tokenizer_file=published)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def prompt(self, question: Question) -> list[int]:
        picture = "<fake_token_around_image><global-img>" + "<image>" * PICTURE_TOKENS
        return self.encode(
            f"<|im_start|>User:{picture}<fake_token_around_image>{question.question}"
            f"<end_of_utterance>\nAssistant:{question.opening}"
        )

    def look(self, pixels: np.ndarray) -> tuple[Sequence[Tensor], Tensor]:
        """The tower's stages, and the picture's tokens."""
        tower = self.model.model.vision_model(normalised(pixels), output_hidden_states=True)
        stages = (*tower.hidden_states[:-1], tower.last_hidden_state)
        return stages, self.model.model.connector(tower.last_hidden_state)

    def run(self, picture: Tensor, tokens: list[int], **options: Any) -> Any:
        ids = torch.tensor([tokens])
        embedded = self.model.get_input_embeddings()(ids)
        embedded[ids == self.model.config.image_token_id] = picture[0]
        return self.model(inputs_embeds=embedded, **options)

    def write(self, picture: Tensor, question: Question, tokens: int) -> list[int]:
        """The likeliest token each time, up to the end of the answer."""
        end, written = self.encode("<end_of_utterance>"), list[int]()
        output = self.run(picture, self.prompt(question), use_cache=True)
        while True:
            written.append(int(output.logits[0, -1].argmax()))
            if len(written) == tokens or written[-1:] == end:
                return written
            output = self.model(
                input_ids=torch.tensor([written[-1:]]), cache=output.past_key_values
            )
