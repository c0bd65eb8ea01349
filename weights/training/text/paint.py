"""Surfaces, ink and camera faults, shared by synthetic lines and scenes. Pictures are grey."""

import random

import cv2
import numpy as np


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def resized(image: np.ndarray, width: float, height: float) -> np.ndarray:
    size = (max(round(width), 1), max(round(height), 1))
    shrinks = size[1] < 0.7 * image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _shifted(ink: np.ndarray, right: float, down: float) -> np.ndarray:
    return cv2.warpAffine(ink, np.array([[1, 0, right], [0, 1, down]]), ink.shape[::-1])


def _blend(image: np.ndarray, ink: np.ndarray, tone: float | np.ndarray) -> None:
    image += (tone - image) * (ink * np.float32(1 / 255))


class Painter:
    def __init__(self, rng: random.Random, photos: list[np.ndarray]) -> None:
        self.rng = rng
        self.photos = photos
        self._noise = np.random.default_rng(0).standard_normal((1024, 2048), np.float32)

    def noise(self, height: int, width: int) -> np.ndarray:
        y, x = self.rng.randint(0, 1024 - height), self.rng.randint(0, 2048 - width)
        return self._noise[y : y + height, x : x + width]

    def clouds(self, height: int, width: int, grain: float) -> np.ndarray:
        coarse = self.noise(int(height / grain) + 2, int(width / grain) + 2)
        return cv2.resize(coarse, (width, height))

    def photo(self, height: int, width: int, zoom: float) -> np.ndarray:
        """A piece of a photo, magnified by `zoom`, or by more if the photo is too small."""
        rng = self.rng
        photo = rng.choice(self.photos)
        zoom = max(zoom, height / photo.shape[0], width / photo.shape[1])
        rows, columns = max(int(height / zoom), 1), max(int(width / zoom), 1)
        y, x = rng.randint(0, photo.shape[0] - rows), rng.randint(0, photo.shape[1] - columns)
        return resized(photo[y : y + rows, x : x + columns], width, height).astype(np.float32)

    def pattern(self, height: int, width: int) -> np.ndarray:
        """Bars, grids, bricks or blobs: regular shapes that are easily taken for letters."""
        rng = self.rng
        ink = np.zeros((height, width), np.uint8)
        pitch, thickness, kind = (
            rng.randint(5, 30),
            rng.randint(1, 4),
            rng.choice((0, 1, 2, 3, 3, 3, 4)),
        )
        if kind == 0:
            blobs = self.clouds(height, width, rng.uniform(2, 12))
            return np.clip(blobs * log_uniform(rng, 40, 600) + 128, 0, 255)
        if kind == 1:
            length = round(pitch * rng.uniform(0.5, 3))
            for row, y in enumerate(range(-rng.randrange(pitch), height, pitch)):
                cv2.line(ink, (0, y), (width, y), 255, thickness)
                for x in range(row % 2 * length // 2, width, length):
                    cv2.line(ink, (x, y), (x, y + pitch), 255, thickness)
        elif kind == 2:
            cell = (rng.randint(2, pitch), rng.randint(2, pitch))
            for y in range(rng.randrange(5), height, cell[1] + rng.randint(2, 20)):
                for x in range(0, width, pitch + 2):
                    cv2.rectangle(ink, (x, y, *cell), rng.randint(150, 255), -1)
        else:
            thickness = rng.randint(1, pitch // 2)
            lean = round(rng.gauss(0, 0.1 if kind == 3 else 0.8) * height)
            for x in range(-abs(lean), width + abs(lean), pitch):
                cv2.line(ink, (x, 0), (x + lean, height), 255, thickness, cv2.LINE_AA)
                if kind == 4:
                    cv2.line(ink, (x + lean, 0), (x, height), 255, thickness, cv2.LINE_AA)
            for y in range(rng.randrange(30), height, rng.randint(15, 80)):
                cv2.line(ink, (0, y), (width, y), 255, rng.randint(1, thickness))
            if rng.random() < 0.7:  # a railing ends, and things show through it
                top = rng.randint(0, height // 3)
                ink[:top] = ink[top + rng.randint(min(18, height), height) :] = 0
                behind = self.photo(height, width, log_uniform(rng, 0.25, 1.2))
                return behind + (rng.uniform(0, 255) - behind) * (ink / np.float32(255))
        low, high = rng.uniform(0, 255), rng.uniform(0, 255)
        return ink * np.float32((high - low) / 255) + np.float32(low)

    def tones(self) -> tuple[float, float]:
        """The greys of a surface and of the ink on it."""
        contrast = self.rng.triangular(25, 255, 120)
        dark = self.rng.uniform(0, 255 - contrast)
        return (dark, dark + contrast) if self.rng.random() < 0.45 else (dark + contrast, dark)

    def surface(self, height: int, width: int, tone: float, contrast: float) -> np.ndarray:
        """A surface whose texture stays weaker than ink of the given contrast."""
        rng = self.rng
        kind = rng.random()
        if kind < 0.35:
            return np.full((height, width), tone, np.float32)
        if kind < 0.5:
            texture = self.clouds(height, width, log_uniform(rng, 1.5, 30))
        elif kind < 0.53:
            texture = self.pattern(height, width)
        else:
            texture = self.photo(height, width, log_uniform(rng, 0.7, 3))
        mean, deviation = (value.item() for value in cv2.meanStdDev(texture))
        gain = abs(contrast) * rng.uniform(0.02, 0.24) / (deviation + 0.5)
        return texture * gain + (tone - mean * gain)

    def write(
        self, image: np.ndarray, ink: np.ndarray, paper: float, tone: float, size: float
    ) -> None:
        """Puts `ink`, whose letters are `size` pixels high, on `image`, whose grey is `paper`."""
        rng = self.rng
        contrast = tone - paper
        effect = rng.random()
        if effect < 0.14:
            reach = size * rng.uniform(0.03, 0.11)
            right, down = rng.uniform(-1, 1) * reach, rng.uniform(-0.5, 1) * reach
            shadow = cv2.max(_shifted(ink, right, down), _shifted(ink, right / 2, down / 2))
            if rng.random() < 0.4:
                shadow = cv2.blur(shadow, (3, 3))
            _blend(image, shadow, paper + contrast * rng.uniform(-0.9, 0.55))
        elif effect < 0.28:
            side = 3 if size < 22 or rng.random() < 0.6 else 5
            outline = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
            if effect < 0.18 and size > 16:
                _blend(image, outline, tone)  # hollow letters
                tone = paper + contrast * rng.uniform(-0.4, 0.3)
            else:
                _blend(image, outline, paper + contrast * rng.uniform(-1, 0.4))
        if rng.random() < 0.25:
            wear = self.clouds(len(ink), ink.shape[1], size * log_uniform(rng, 0.06, 1.5))
            _blend(image, ink, wear * (contrast * rng.uniform(0.05, 0.3)) + tone)
        else:
            _blend(image, ink, tone)

    def light(self, image: np.ndarray, size: float) -> np.ndarray:
        """Uneven light, sometimes with the hard edge of a shadow or of glare."""
        rng = self.rng
        if rng.random() < 0.6:
            return image
        light = self.clouds(len(image), image.shape[1], size * rng.uniform(1, 4))
        if rng.random() < 0.2:
            light = np.clip(light * 10, -1.3, 1.3)
        return image * (light * rng.uniform(0.03, 0.22) + 1)

    def photograph(self, image: np.ndarray, blur: float, noise: float) -> np.ndarray:
        """Bytes as a camera gives them. `blur` and `noise` are the largest deviations."""
        rng = self.rng
        kind = rng.random()
        if kind < 0.4:
            image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, max(blur, 0.3)))
        elif kind < 0.5:
            length = rng.randint(2, max(round(3 * blur), 2))
            image = cv2.blur(image, rng.choice(((length, 1), (length, 1), (1, length))))
        elif kind < 0.58:
            image = cv2.addWeighted(image, 2, cv2.blur(image, (3, 3)), -1, 0)
        if rng.random() < 0.6:
            image = image + self.noise(*image.shape[:2]) * (noise * rng.random() ** 2)
        pixels = np.clip(image, 0, 255).astype(np.uint8)
        if rng.random() < 0.5:
            _, coded = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 90)))
            pixels = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
        return pixels
