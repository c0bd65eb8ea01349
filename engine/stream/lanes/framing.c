#include "stream/lanes/framing.h"

#include "runtime/order.h"

/* In the detector's pixels. It needs things to be this large, with room round them, and it finds
 * little in a small picture however large they are in it. */
#define WANTED_SIDE 56.f
#define LEAST_ROOM 24.f
#define ROOM_BY_SIDE 0.4f
#define LEAST_REGION 256.f

#define LEAST_ZOOM 0.55f
#define MOST_ENLARGED 1.5f  /* beyond the source's own pixels */
#define TOLERATED_ZOOM 0.7f /* of the wanted one, to fit more in */

/* In whole looks. */
#define MOST_COST 1.f
#define OVERHEAD 0.07f
#define SHARING_BONUS 0.15f
#define NEARLY_WHOLE 0.65f

typedef struct {
    OasisBox bounds;
    OasisPoint scale; /* the detector's pixels in the whole picture's sides, at zoom 1 */
    float most_zoom;
} Ground;

static float side_of(const Ground *ground, OasisBox box)
{
    return MAX(sqrtf(box_area(box) * ground->scale.x * ground->scale.y), 1);
}

static void widen(float *low, float *high, float least, float first, float last)
{
    float length = MIN(MAX(*high - *low, least), last - first);
    *low = CLAMP((*low + *high - length) / 2, first, last - length);
    *high = *low + length;
}

static Framing framed(const Ground *ground, OasisBox box, float zoom)
{
    OasisBox bounds = ground->bounds;
    box = box_clipped(box, bounds);
    widen(&box.left, &box.right, LEAST_REGION / zoom / ground->scale.x, bounds.left, bounds.right);
    widen(&box.top, &box.bottom, LEAST_REGION / zoom / ground->scale.y, bounds.top, bounds.bottom);
    return (Framing){box, zoom, box_area(box) / box_area(bounds) * zoom * zoom + OVERHEAD};
}

/* Backs away as far as it takes to stay within the cost of a whole look. */
static Framing afforded(const Ground *ground, OasisBox box, float zoom)
{
    float share = box_area(framed(ground, box, zoom).region) / box_area(ground->bounds);
    return framed(ground, box, MIN(zoom, sqrtf(MOST_COST / share)));
}

static float zoom_for(const Ground *ground, OasisBox box)
{
    return CLAMP(WANTED_SIDE / side_of(ground, box), LEAST_ZOOM, ground->most_zoom);
}

static OasisBox with_room(const Ground *ground, OasisBox box)
{
    float room = MAX(ROOM_BY_SIDE * side_of(ground, box), LEAST_ROOM / zoom_for(ground, box));
    return box_grown(box, room / ground->scale.x, room / ground->scale.y);
}

static int most_urgent_first(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Wish *)a)->urgency, ((const Wish *)b)->urgency);
}

static Ground survey(const OasisOptions *options, const OasisPicture *picture,
                     const Thumbnail *thumbnail)
{
    OasisRect area = picture_area(picture);
    float working_side = sqrtf(0.75f) * (float)options->size;
    float source_side = sqrtf((float)area.width * (float)area.height * box_area(options->roi));
    float ratio = working_side / thumbnail_side(thumbnail, options->roi);
    return (Ground){options->roi,
                    {thumbnail->scale.x * ratio, thumbnail->scale.y * ratio},
                    MAX(MOST_ENLARGED * source_side / working_side, 1)};
}

Framing framing_whole(const OasisOptions *options)
{
    return (Framing){options->roi, 1, 1 + OVERHEAD, TRUE};
}

Framing framing_choose(GArray *wishes, const OasisOptions *options, const OasisPicture *picture,
                       const Thumbnail *thumbnail)
{
    Ground ground = survey(options, picture, thumbnail);
    g_array_sort(wishes, most_urgent_first);
    OasisBox first = g_array_index(wishes, Wish, 0).box, all = with_room(&ground, first);
    float wanted = zoom_for(&ground, first);
    Framing best = afforded(&ground, all, wanted);

    /* Twice, since one that was too far off may be near to one that was added later. */
    for (guint i = 1; i < 2 * wishes->len; i++) {
        OasisBox box = g_array_index(wishes, Wish, i % wishes->len).box;
        OasisBox own = with_room(&ground, box);
        float zoom = zoom_for(&ground, box), closest = MAX(wanted, zoom);
        Framing joint = afforded(&ground, box_union(all, own), closest);
        if (joint.zoom >= TOLERATED_ZOOM * closest &&
            joint.cost <= best.cost + afforded(&ground, own, zoom).cost + SHARING_BONUS) {
            all = box_union(all, own);
            wanted = closest;
            best = joint;
        }
    }
    gboolean is_nearly_whole = best.zoom <= 1.1f && best.cost >= NEARLY_WHOLE + OVERHEAD;
    return is_nearly_whole ? framing_whole(options) : best;
}

int framing_size(const Framing *framing, const OasisOptions *options)
{
    float share = box_area(framing->region) / box_area(options->roi);
    return (int)lrintf((float)options->size * framing->zoom * sqrtf(share));
}
