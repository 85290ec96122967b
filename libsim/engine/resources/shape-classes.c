#include "engine/resources/shape-classes.h"

static gboolean has_fixed_cpus(const Shape *shape)
{
    return shape->nodes_min == shape->nodes_max && shape->cpus.node_min == shape->cpus.node_max &&
           shape->gpu_step_cpus == 0;
}

/* The same number for amounts between two powers of 2 to the `bits`. */
static gint32 magnitude(gint64 amount, guint bits)
{
    return amount > 0 ? 1 + (gint32)((g_bit_storage((gulong)amount) - 1) / bits) : 0;
}

/* What all the shapes of a class have in common. For a job without GPUs, CPUs matter more. */
static Shape *key_of(const Shape *shape)
{
    Shape *key = g_new(Shape, 1);
    *key = *shape;
    key->allowed = NULL;
    key->no_best_fit = FALSE;
    key->mem_mb = magnitude(shape->mem_mb, 3);
    if (has_fixed_cpus(shape))
        key->cpus = (Spread){.total = magnitude(shape->cpus.node_min, shape->gpus.total > 0 ? 3 : 1)};
    return key;
}

static gboolean is_no_larger(const Shape *a, const Shape *b)
{
    return a->mem_mb <= b->mem_mb && a->cpus.node_min <= b->cpus.node_min;
}

/* The largest shape that is no larger than either. */
static Shape *lower_bound(GPtrArray *shapes, Shape *least, Shape *shape, guint given)
{
    if (is_no_larger(least, shape))
        return least;
    if (least->index < given && is_no_larger(shape, least))
        return shape;
    if (least->index < given) {
        least = memcpy(g_new(Shape, 1), least, sizeof *least);
        least->index = shapes->len;
        least->least = least;
        g_ptr_array_add(shapes, least);
    }
    least->mem_mb = MIN(least->mem_mb, shape->mem_mb);
    least->cpus = shape->cpus.node_min < least->cpus.node_min ? shape->cpus : least->cpus;
    return least;
}

void classify_shapes(GPtrArray *shapes)
{
    g_autoptr(GHashTable) least_by_key = g_hash_table_new_full(shape_hash, shape_equal, g_free, NULL);
    guint given = shapes->len;
    for (guint i = 0; i < given; i++) {
        Shape *shape = shapes->pdata[i];
        Shape *key = key_of(shape);
        Shape *least = g_hash_table_lookup(least_by_key, key);
        g_hash_table_insert(least_by_key, key,
                            least != NULL ? lower_bound(shapes, least, shape, given) : shape);
    }
    for (guint i = 0; i < given; i++) {
        g_autofree Shape *key = key_of(shapes->pdata[i]);
        ((Shape *)shapes->pdata[i])->least = g_hash_table_lookup(least_by_key, key);
    }
}
