#include "record/masks/lattice.h"

/* Returns how many there are, the two outer ones included. */
static int place_nodes(int *nodes, int low, int high)
{
    int inner = MIN((high - low) / 2, MAX_NODES);
    nodes[0] = low - 1;
    for (int i = 0; i < inner; i++)
        nodes[i + 1] = low + 1 + i * (high - low - 2) / MAX(inner - 1, 1);
    nodes[inner + 1] = high + 1;
    return inner + 2;
}

void lattice_sample(Lattice *lattice, const MaskField *fields, int count, int object)
{
    UnitBox box = fields[object].box;
    int width = lattice->width = place_nodes(lattice->xs, box.left, box.right);
    int height = lattice->height = place_nodes(lattice->ys, box.top, box.bottom);
    float ys[MAX_NODES];
    for (int y = 1; y < height - 1; y++)
        ys[y - 1] = (float)lattice->ys[y];

    g_autoptr(FieldReader) reader = field_reader_new(fields, count, object, ys, height - 2);
    for (int x = 0; x < width; x++) {
        memset(lattice->values[x], 0, height * sizeof(float));
        if (x > 0 && x < width - 1 && height > 2)
            memcpy(&lattice->values[x][1], field_reader_column(reader, (float)lattice->xs[x]),
                   (height - 2) * sizeof(float));
    }
}
