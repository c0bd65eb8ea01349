#include "record/masks/colour.h"

#include <math.h>

#define SIDE_SAMPLES 32
#define PATCH 4        /* pixels a side, averaged against noise */
#define CAPTION_ROWS 4 /* of samples, at the top and the bottom, where cameras write in colour */
#define SAMPLES (SIDE_SAMPLES * (SIDE_SAMPLES - 2 * CAPTION_ROWS))
#define BRIGHTNESS_BANDS 8
#define NOISE 9          /* how far from its band's tint a grey pixel may be */
#define LEAST_COLOURED 4 /* samples, so that a camera's coloured logo does not count */

static void read_patch(const Tensor *picture, int column, int row, int rgb[3])
{
    int side = MIN(PATCH, MIN(picture->width, picture->height));
    int left = column * (picture->width - side) / (SIDE_SAMPLES - 1);
    int top = row * (picture->height - side) / (SIDE_SAMPLES - 1);
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int i = 0; i < side * side; i++)
            sum += ((const guint8 *)tensor_at(picture, left + i % side, top + i / side))[c];
        rgb[c] = sum / (side * side);
    }
}

gboolean colour_is_present(const Tensor *picture)
{
    /* In a tinted picture, pixels of like brightness have like colour. */
    struct {
        int band, red, blue;
    } samples[SAMPLES];
    int sums[BRIGHTNESS_BANDS][3] = {{0}}, coloured = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int rgb[3];
        read_patch(picture, i % SIDE_SAMPLES, CAPTION_ROWS + i / SIDE_SAMPLES, rgb);
        int band = samples[i].band = (rgb[0] + 2 * rgb[1] + rgb[2]) * BRIGHTNESS_BANDS / 1024;
        sums[band][0]++;
        sums[band][1] += samples[i].red = rgb[0] - rgb[1];
        sums[band][2] += samples[i].blue = rgb[2] - rgb[1];
    }
    for (int i = 0; i < SAMPLES; i++) {
        const int *sum = sums[samples[i].band];
        int red = samples[i].red, blue = samples[i].blue;
        gboolean is_vivid = MAX(abs(red), abs(blue)) > 80; /* more than any tint */
        coloured +=
            is_vivid || MAX(abs(red - sum[1] / sum[0]), abs(blue - sum[2] / sum[0])) > NOISE;
    }
    return coloured > LEAST_COLOURED;
}

typedef enum {
    BLACK,
    GRAY,
    WHITE,
    BROWN,
    RED,
    ORANGE,
    YELLOW,
    GREEN,
    BLUE,
    PURPLE,
    PINK
} Colour;

static const char *const names[N_COLOURS] = {"black",  "gray",  "white", "brown",  "red", "orange",
                                             "yellow", "green", "blue",  "purple", "pink"};

typedef struct {
    float hue, saturation;
    int value, chroma;
} Hsv;

static Hsv to_hsv(const guint8 *rgb)
{
    int top = rgb[0] >= MAX(rgb[1], rgb[2]) ? 0 : rgb[1] >= rgb[2] ? 1 : 2;
    int next = rgb[(top + 1) % 3], last = rgb[(top + 2) % 3], chroma = rgb[top] - MIN(next, last);
    float hue = 120.f * (float)top + 60.f * (float)(next - last) / (float)MAX(chroma, 1);
    return (Hsv){hue < 0 ? hue + 360 : hue, (float)chroma / (float)MAX(rgb[top], 1), rgb[top],
                 chroma};
}

static Colour classify(Hsv pixel)
{
    float hue = pixel.hue, saturation = pixel.saturation;
    int value = pixel.value;
    gboolean bluish = hue >= 175 && hue < 255;
    /* Lamps tint what is neutral, and the sky does so more. */
    if (value < 45 || pixel.chroma < 16 + value / (bluish ? 6 : 8))
        return value < 75 ? BLACK : value < 175 ? GRAY : WHITE;
    if (hue < 11 || hue >= 340)
        return saturation >= 0.45f ? RED : value > 160 ? PINK : BROWN;
    if (hue < 40)
        return value > 160 && saturation > 0.58f ? ORANGE : BROWN;
    if (hue < 66)
        return value > 140 && saturation > 0.38f ? YELLOW : hue < 54 ? BROWN : GREEN;
    if (hue < 255)
        return bluish ? BLUE : GREEN;
    return hue >= 305 && value > 140 ? PINK : PURPLE;
}

void colour_poll_add(ColourPoll *poll, const guint8 *rgb)
{
    Hsv pixel = to_hsv(rgb);
    Colour colour = classify(pixel);
    gboolean may_be_skin =
        colour == BROWN || (pixel.hue < 40 && pixel.saturation > 0.12f && pixel.saturation < 0.45f);
    if (poll->skips_skin && may_be_skin)
        poll->skipped += 2;
    else /* a red bus is red, though its windows, tyres and shadows may cover more of it */
        poll->votes[colour] += colour >= RED ? 4 : colour == BROWN || colour == WHITE ? 3 : 2;
}

const char *colour_poll_winner(const ColourPoll *poll)
{
    int best = 0, total = poll->skipped;
    for (int colour = 0; colour < N_COLOURS; colour++) {
        total += poll->votes[colour];
        best = poll->votes[colour] > poll->votes[best] ? colour : best;
    }
    return 3 * poll->votes[best] > total ? names[best] : NULL;
}
