/* The inputs of all the tiles are transformed first. Then each panel of weights, while it is in the
 * cache, meets every tile. */
#include "kernels/simd/vector.h"

#define PANEL (TILE_VECTORS * LANES)

typedef gint16 Shorts __attribute__((vector_size(sizeof(Ints))));
typedef guint32 Words
    __attribute__((vector_size(sizeof(Ints)))); /* they wrap, which does no harm */
typedef gint32 SignedWords __attribute__((vector_size(sizeof(Ints))));
typedef Words Products[WINOGRAD_POINTS][WINOGRAD_TILES][TILE_VECTORS];

INLINE void spread(Shorts *v, int step)
{
    Shorts a = v[0], b = v[step], c = v[2 * step], d = v[3 * step];
    v[0] = a - c;
    v[step] = b + c;
    v[2 * step] = c - b;
    v[3 * step] = b - d;
}

/* `to` is [WINOGRAD_POINTS][WINOGRAD_TILES][channels]. */
static void transform_input(const Winograd *layer, int tile, gint16 *to)
{
    int channels = layer->channels;
    ptrdiff_t row_step = layer->input_row_step;
    const guint8 *corner =
        layer->input + 2 * (tile / layer->across * row_step + tile % layer->across * channels);
    for (int c = 0; c < channels; c += 2 * LANES) {
        Shorts v[WINOGRAD_POINTS];
        UNROLLED_FOR (int y = 0; y < 4; y++) {
            UNROLLED_FOR (int x = 0; x < 4; x++)
                v[4 * y + x] = (Shorts)load_as_shorts(corner + y * row_step + x * channels + c);
            spread(v + 4 * y, 1);
        }
        UNROLLED_FOR (int x = 0; x < 4; x++) {
            spread(v + x, 4);
            UNROLLED_FOR (int y = 0; y < 4; y++)
                store_ints(to + (4 * y + x) * WINOGRAD_TILES * channels + c, (Ints)v[4 * y + x]);
        }
    }
}

__attribute__((noinline)) static void multiply(Products products, const gint16 *inputs,
                                               const gint16 *weights, ptrdiff_t channels)
{
    for (int point = 0; point < WINOGRAD_POINTS; point++, inputs += WINOGRAD_TILES * channels) {
        Ints sums[WINOGRAD_TILES][TILE_VECTORS] = {0};
        const gint16 *pair = inputs, *end = inputs + channels;
        do {
            Ints panel[TILE_VECTORS];
            UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++)
                panel[v] = load_ints(weights + 2 * LANES * v);
            UNROLLED_FOR (int t = 0; t < WINOGRAD_TILES; t++) {
                Ints shorts = load_group((const guint8 *)(pair + t * channels), 0, 1);
                UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++)
                    sums[t][v] = pair_add(sums[t][v], shorts, panel[v]);
            }
            weights += 2 * PANEL;
        } while ((pair += 2) < end);
        UNROLLED_FOR (int t = 0; t < WINOGRAD_TILES; t++)
            UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++)
                products[point][t][v] = (Words)sums[t][v];
    }
}

INLINE void gather(Words *first, Words *second, Words a, Words b, Words c, Words d)
{
    *first = a + b + c;
    *second = b - c - d;
}

static void finish(const Winograd *layer, int tile, int channel, Products products, int t)
{
    Ints rounded[2][2][TILE_VECTORS];
    UNROLLED_FOR (int v = 0; v < TILE_VECTORS; v++) {
        Words rows[2][4], bias = (Words)load_ints(layer->bias + channel + v * LANES);
        Floats scale = load(layer->scale + channel + v * LANES);
        UNROLLED_FOR (int x = 0; x < 4; x++)
            gather(&rows[0][x], &rows[1][x], products[x][t][v], products[4 + x][t][v],
                   products[8 + x][t][v], products[12 + x][t][v]);
        UNROLLED_FOR (int y = 0; y < 2; y++) {
            Words sums[2];
            gather(&sums[0], &sums[1], rows[y][0], rows[y][1], rows[y][2], rows[y][3]);
            UNROLLED_FOR (int x = 0; x < 2; x++) {
                Words sum = (Words)((SignedWords)sums[x] >> 2) + bias;
                rounded[y][x][v] = round_to_ints(to_floats((Ints)sum) * scale);
            }
        }
    }
    ptrdiff_t row_step = layer->output_row_step, pixel_step = layer->outputs;
    guint8 *corner =
        layer->output + 2 * (tile / layer->across * row_step + tile % layer->across * pixel_step);
    UNROLLED_FOR (int y = 0; y < 2; y++)
        UNROLLED_FOR (int x = 0; x < 2; x++)
            store_bytes(corner + y * row_step + x * pixel_step + channel, rounded[y][x],
                        TILE_VECTORS);
}

static void winograd(const Winograd *layer, int first_tile, int tiles, gint16 *scratch)
{
    ptrdiff_t channels = layer->channels, tile_shorts = WINOGRAD_POINTS * channels;
    for (int first = 0; first < tiles; first += WINOGRAD_TILES)
        for (int t = 0; t < WINOGRAD_TILES; t++)
            transform_input(layer, first_tile + MIN(first + t, tiles - 1),
                            scratch + first * tile_shorts + t * channels);

    for (int channel = 0; channel < layer->outputs; channel += PANEL) {
        for (int first = 0; first < tiles; first += WINOGRAD_TILES) {
            Products products;
            multiply(products, scratch + first * tile_shorts,
                     layer->weights + channel * tile_shorts, channels);
            for (int t = 0; t < MIN(WINOGRAD_TILES, tiles - first); t++)
                finish(layer, first_tile + first + t, channel, products, t);
        }
    }
}

void VARIANT(winograd_kernels)(Kernels *kernels)
{
    kernels->winograd = winograd;
}
