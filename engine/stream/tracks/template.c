#include "stream/tracks/template.h"

#include "stream/picture/camera.h"

/* A difference counts up to this share of the frame's brightness, so that a part that is hidden
 * does not pull the rest away. */
#define WORST_SHARE 0.3f
#define LEAST_WORST 12.f
#define FOREGROUND_SHARE 0.2f
#define BACKGROUND_WEIGHT 0.05f
#define COVERED_WEIGHT 0.1f
#define MOST_GAIN 2.f

#define GRID 4             /* places tried on each side of the middle, in the first round */
#define STRAYING_COST 0.1f /* at the end of the reach */

static gboolean is_covered(const GArray *covers, const Thumbnail *thumbnail, int x, int y)
{
    float across = thumbnail->view.left + ((float)x + 0.5f) / thumbnail->scale.x;
    float down = thumbnail->view.top + ((float)y + 0.5f) / thumbnail->scale.y;
    for (guint i = 0; covers && i < covers->len; i++) {
        OasisBox cover = g_array_index(covers, OasisBox, i);
        if (across > cover.left && across < cover.right && down > cover.top && down < cover.bottom)
            return TRUE;
    }
    return FALSE;
}

static int part_of(float share)
{
    int part = (int)(share * PALETTE_SIDE);
    return CLAMP(part, 0, PALETTE_SIDE - 1);
}

void template_cut(Template *template, Palette *palette, const Thumbnail *thumbnail, OasisBox box,
                  const GArray *covers)
{
    OasisBox at = thumbnail_box(thumbnail, box);
    int left = CLAMP((int)at.left, 0, thumbnail->width - 1);
    int top = CLAMP((int)at.top, 0, thumbnail->height - 1);
    int width = CLAMP((int)ceilf(at.right), left + 1, thumbnail->width) - left;
    int height = CLAMP((int)ceilf(at.bottom), top + 1, thumbnail->height) - top;
    int step = 1;
    while (DIVIDE_UP(width, step) * DIVIDE_UP(height, step) > MAX_TEMPLATE_POINTS)
        step++;

    *template = (Template){.centre = box_centre(box), thumbnail->brightness};
    *palette = (Palette){0};
    float totals[PALETTE_SIDE * PALETTE_SIDE] = {0};
    for (int y = top + (height - 1) % step / 2; y < top + height; y += step) {
        for (int x = left + (width - 1) % step / 2; x < left + width; x += step) {
            int pixel = y * thumbnail->width + x, n = template->count++;
            float u = ((float)(x - left) + 0.5f) / (float)width,
                  v = ((float)(y - top) + 0.5f) / (float)height;
            float stands_out = (float)abs(thumbnail->luma[pixel] - thumbnail->background[pixel]) /
                               (FOREGROUND_SHARE * thumbnail->brightness);
            float weight = (0.2f + 3.2f * u * (1 - u)) * (0.2f + 3.2f * v * (1 - v)) *
                           CLAMP(stands_out, BACKGROUND_WEIGHT, 1) *
                           (is_covered(covers, thumbnail, x, y) ? COVERED_WEIGHT : 1);
            template->novelty += MIN(stands_out, 1);
            template->xs[n] = (gint16)x;
            template->ys[n] = (gint16)y;
            template->luma[n] = thumbnail->luma[pixel];
            template->weights[n] = (guint8)(1 + 254 * weight);

            int part = part_of(v) * PALETTE_SIDE + part_of(u);
            totals[part] += weight;
            for (int c = 0; c < 3; c++)
                palette->parts[part][c] += weight * (float)thumbnail->colours[4 * pixel + c];
        }
    }
    template->novelty /= (float)template->count;
    /* Against the frame's brightness, so that exposure does not count. */
    for (gsize part = 0; part < G_N_ELEMENTS(totals); part++)
        for (int c = 0; c < 3; c++)
            palette->parts[part][c] /= (totals[part] + 1e-6f) * (2 * thumbnail->brightness + 16);
}

typedef struct {
    const Template *template;
    const Thumbnail *thumbnail;
    gint16 expected[MAX_TEMPLATE_POINTS];
    int worst, all_weights;
} Match;

static void match_begin(Match *match, const Template *template, const Thumbnail *thumbnail)
{
    float gain = CLAMP(thumbnail->brightness / template->brightness, 1 / MOST_GAIN, MOST_GAIN);
    match->template = template;
    match->thumbnail = thumbnail;
    match->worst = (int)MAX(WORST_SHARE * thumbnail->brightness, LEAST_WORST);
    match->all_weights = 0;
    for (int i = 0; i < template->count; i++) {
        match->expected[i] = (gint16)MIN(gain * (float)template->luma[i] + 0.5f, 255);
        match->all_weights += template->weights[i];
    }
}

/* What falls outside the picture tells nothing, so it counts as a middling fit. */
static float misfit_at(const Match *match, Shift shift)
{
    const Template *template = match->template;
    guint width = match->thumbnail->width, height = match->thumbnail->height;
    int total = 0;
    for (int i = 0; i < template->count; i++) {
        guint x = template->xs[i] + shift.x, y = template->ys[i] + shift.y;
        int difference = x < width && y < height
                             ? abs(match->thumbnail->luma[y * width + x] - match->expected[i])
                             : match->worst / 2;
        total += template->weights[i] * MIN(difference, match->worst);
    }
    return (float)total / (float)(match->all_weights * match->worst);
}

static Shift shift_to(const Template *template, const Thumbnail *thumbnail, OasisPoint centre)
{
    return (Shift){(int)lrintf((centre.x - template->centre.x) * thumbnail->scale.x),
                   (int)lrintf((centre.y - template->centre.y) * thumbnail->scale.y)};
}

float template_misfit(const Template *template, const Thumbnail *thumbnail, OasisPoint centre)
{
    Match match;
    match_begin(&match, template, thumbnail);
    return misfit_at(&match, shift_to(template, thumbnail, centre));
}

float template_find(const Template *template, const Thumbnail *thumbnail, float reach,
                    OasisPoint *centre)
{
    Match match;
    match_begin(&match, template, thumbnail);
    Shift start = shift_to(template, thumbnail, *centre), best = start;
    float least = G_MAXFLOAT, misfit = 1;
    int step = (int)ceilf(reach / GRID);
    for (int grid = (int)ceilf(reach / (float)step);; step = (step + 1) / 2, grid = 1) {
        Shift middle = best;
        for (int y = middle.y - grid * step; y <= middle.y + grid * step; y += step) {
            for (int x = middle.x - grid * step; x <= middle.x + grid * step; x += step) {
                float here = misfit_at(&match, (Shift){x, y});
                float strayed =
                    (float)((x - start.x) * (x - start.x) + (y - start.y) * (y - start.y));
                float cost = here + STRAYING_COST * strayed / (reach * reach);
                if (cost < least)
                    least = cost, misfit = here, best = (Shift){x, y};
            }
        }
        if (step == 1)
            break;
    }
    *centre = (OasisPoint){template->centre.x + (float)best.x / thumbnail->scale.x,
                           template->centre.y + (float)best.y / thumbnail->scale.y};
    return misfit;
}

float palette_distance(const Palette *a, const Palette *b)
{
    float total = 0;
    for (gsize part = 0; part < G_N_ELEMENTS(a->parts); part++)
        for (int c = 0; c < 3; c++)
            total += fabsf(a->parts[part][c] - b->parts[part][c]);
    return MIN(total / (3 * PALETTE_SIDE * PALETTE_SIDE), 1);
}

void palette_blend(Palette *palette, const Palette *towards, float share)
{
    for (gsize part = 0; part < G_N_ELEMENTS(palette->parts); part++)
        for (int c = 0; c < 3; c++)
            palette->parts[part][c] += share * (towards->parts[part][c] - palette->parts[part][c]);
}
