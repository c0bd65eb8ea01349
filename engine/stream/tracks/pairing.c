#include "stream/tracks/pairing.h"

#include "runtime/order.h"

/* A cost is a sum of squared deviations, each over its usual size. */
#define PLACE_BY_EXTENT 0.2f
#define PLACE_BY_SIDE 0.08f
#define PLACE_A_SECOND 0.6f /* of the side, while it has not been found */
#define WIDTH_SPREAD 0.4f
#define HEIGHT_SPREAD 0.25f
#define PALETTE_SPREAD 0.08f
#define MOST_PALETTE_COST 7.f
#define OTHER_NAME_COST 4.f
#define FAINT_COST 4.f
#define UNCONFIRMED_COST 2.f
#define MOST_COST 14.f

#define SAME_BOX 0.5f   /* the overlap that is a match whatever the cost */
#define PART_OF 0.85f   /* the share of a finding within a track that makes it a part of that */
#define AFTER_CUT 0.12f /* the most that palettes may differ */

typedef struct {
    float cost;
    guint track, finding;
} Pair;

static float squared(float x)
{
    return x * x;
}

static float place_cost(const Track *track, OasisBox from, OasisBox to, const Thumbnail *thumbnail,
                        double time)
{
    float side = thumbnail_side(thumbnail, track->anchor);
    gboolean is_blind = track->gait != GAIT_STILL && (track->misses || !track->knows_velocity);
    float astray = is_blind ? PLACE_A_SECOND * (float)MIN(time - track->found_at, 3) : 0;
    float usual_x = PLACE_BY_EXTENT * box_width(from) + PLACE_BY_SIDE * side;
    float usual_y = PLACE_BY_EXTENT * box_height(from) + PLACE_BY_SIDE * side;
    float x = usual_x + astray * side, y = usual_y + astray * side;
    return squared((box_centre(to).x - box_centre(from).x) / x) +
           squared((box_centre(to).y - box_centre(from).y) / y) + logf(x * y / (usual_x * usual_y));
}

static float size_cost(OasisBox from, OasisBox to)
{
    return squared(logf((box_width(to) + 1) / (box_width(from) + 1)) / WIDTH_SPREAD) +
           squared(logf((box_height(to) + 1) / (box_height(from) + 1)) / HEIGHT_SPREAD);
}

/* Infinite if they cannot be one. */
static float cost_of(const Track *track, const Finding *finding, const Palette *palette,
                     OasisBox region, const Thumbnail *thumbnail, double time)
{
    OasisBox seen = box_clipped(track->anchor, region);
    float overlap = box_iou(seen, finding->box), share = ballot_share(&track->names, finding->name);
    float unlike = palette_distance(&track->palette, palette);
    if (track->has_ended || box_area(seen) <= 0 ||
        (share < 0.1f && (overlap < SAME_BOX || track->misfit > GONE_MISFIT)) ||
        (track->is_suspect && (!finding->rank || overlap < SAME_BOX || unlike > AFTER_CUT)))
        return INFINITY;

    OasisBox from = thumbnail_box(thumbnail, seen), to = thumbnail_box(thumbnail, finding->box);
    float cost = place_cost(track, from, to, thumbnail, time) + size_cost(from, to) +
                 MIN(squared(unlike / PALETTE_SPREAD), MOST_PALETTE_COST) +
                 OTHER_NAME_COST * (1 - share) + FAINT_COST * (1 - finding->score) +
                 (track->number ? 0 : UNCONFIRMED_COST);
    gboolean is_part = track->gait == GAIT_STILL && share > 0.5f && finding->rank &&
                       overlap > 0.2f && box_share_in(finding->box, seen) > PART_OF;
    return cost < MOST_COST || overlap > SAME_BOX || is_part ? cost : INFINITY;
}

static int cheapest_first(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Pair *)b)->cost, ((const Pair *)a)->cost);
}

/* The cheapest pair first can leave a neighbour with a poor one. This swaps where that pays. */
static void untangle(int *chosen, const float *costs, guint n_findings)
{
    for (guint a = 0; a < n_findings; a++) {
        for (guint b = a + 1; b < n_findings && chosen[a] >= 0; b++) {
            if (chosen[b] < 0)
                continue;
            const float *first = costs + chosen[a] * n_findings;
            const float *second = costs + chosen[b] * n_findings;
            if (first[b] + second[a] < first[a] + second[b]) {
                int held = chosen[a];
                chosen[a] = chosen[b];
                chosen[b] = held;
            }
        }
    }
}

Track **pairing_find(const GPtrArray *tracks, const GArray *findings, OasisBox region,
                     const Thumbnail *thumbnail, double time)
{
    guint count = findings->len;
    g_autofree float *costs = g_new(float, tracks->len *count + 1);
    g_autofree int *chosen = g_new(int, count + 1);
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint f = 0; f < count; f++) {
        const Finding *finding = &g_array_index(findings, Finding, f);
        Template unused;
        Palette palette;
        template_cut(&unused, &palette, thumbnail, finding->box, NULL);
        chosen[f] = -1;
        for (guint t = 0; t < tracks->len; t++) {
            Pair pair = {cost_of(tracks->pdata[t], finding, &palette, region, thumbnail, time), t,
                         f};
            costs[t * count + f] = pair.cost;
            /* A faint finding gets only what the objects leave. */
            pair.cost += finding->rank ? 0 : MOST_COST;
            if (isfinite(pair.cost))
                g_array_append_val(pairs, pair);
        }
    }

    g_array_sort(pairs, cheapest_first);
    g_autofree bool *is_taken = g_new0(bool, tracks->len + 1);
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (chosen[pair.finding] < 0 && !is_taken[pair.track]) {
            chosen[pair.finding] = (int)pair.track;
            is_taken[pair.track] = true;
        }
    }
    untangle(chosen, costs, count);

    Track **paired = g_new0(Track *, count + 1);
    for (guint f = 0; f < count; f++)
        paired[f] = chosen[f] < 0 ? NULL : tracks->pdata[chosen[f]];
    return paired;
}
