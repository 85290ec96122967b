#include "engine/resources/free-index.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_NODES_INDEXED = 4,
    PLENTY = G_MAXINT32 - 1
};

/* The least that a node must have free to hold a part of the shape. */
static Amount least_needed(const Layout *layout, const Shape *shape, FreeKind kind)
{
    if (kind == FREE_CPUS)
        return shape->cpus.node_min;
    if (kind != FREE_MEMORY)
        return kind == FREE_GPUS || layout->jobs_per_gpu > 1 ? shape->gpus.node_min : 0;
    gint64 times = shape->mem_scope == MEMORY_PER_CPU   ? shape->cpus.node_min
                   : shape->mem_scope == MEMORY_PER_GPU ? shape->gpus.node_min
                                                        : shape->mem_scope == MEMORY_PER_NODE;
    return (Amount)MIN(shape->mem_mb * times, PLENTY);
}

static int compare_amounts(const void *a, const void *b)
{
    return COMPARE(*(const Amount *)a, *(const Amount *)b);
}

/* If shapes ask for more amounts than a ladder has rungs, it takes a sample of them. */
static void choose_rungs(Ladder *ladder, const Layout *layout, const GPtrArray *shapes, guint count,
                         FreeKind kind)
{
    g_autofree Amount *amounts = g_new(Amount, count + 1);
    for (guint i = 0; i < count; i++)
        amounts[i] = least_needed(layout, g_ptr_array_index(shapes, i), kind);
    qsort(amounts, count, sizeof *amounts, compare_amounts);
    guint distinct = 0;
    for (guint i = 0; i < count; i++)
        if (amounts[i] > (distinct > 0 ? amounts[distinct - 1] : 0))
            amounts[distinct++] = amounts[i];

    ladder->count = 1 + MIN(distinct, MOST_RUNGS - 1);
    ladder->rungs[0] = G_MININT32;
    for (guint rung = 1; rung < ladder->count; rung++)
        ladder->rungs[rung] = amounts[(gsize)(rung - 1) * distinct / (ladder->count - 1)];
    ladder->rungs[ladder->count] = G_MAXINT32;
}

void free_index_init(FreeIndex *index, const Layout *layout, const GPtrArray *shapes)
{
    *index = (FreeIndex){
        .layout = layout,
        .words = bitset_words(layout->node_count),
        .shape_count = shapes->len,
        .is_kept = layout->node_count >= FEWEST_NODES_INDEXED,
        .rungs_of_shape = g_malloc0_n(shapes->len + 1, FREE_KINDS),
        .exact_shapes = bitset_new(shapes->len),
    };
    for (guint i = 0; i < shapes->len && index->is_kept; i++)
        if (((const Shape *)g_ptr_array_index(shapes, i))->simple)
            bitset_add(index->exact_shapes, i);
    for (FreeKind kind = 0; kind < FREE_KINDS; kind++) {
        Ladder *ladder = &index->ladders[kind];
        choose_rungs(ladder, layout, shapes, index->is_kept ? shapes->len : 0, kind);
        ladder->rung_of_node = g_new0(guint8, layout->node_count);
        ladder->sets = g_new0(Bitset, (gsize)ladder->count * index->words);
        memset(ladder->sets, 0xff, index->words * sizeof(Bitset));
        for (guint i = 0; i < shapes->len; i++) {
            Amount needed = least_needed(layout, g_ptr_array_index(shapes, i), kind);
            while (ladder->rungs[index->rungs_of_shape[i][kind] + 1] <= needed)
                index->rungs_of_shape[i][kind]++;
            if (needed > MAX(0, ladder->rungs[index->rungs_of_shape[i][kind]]))
                bitset_remove(index->exact_shapes, i);
        }
    }
}

void free_index_copy(FreeIndex *copy, const FreeIndex *index, const Layout *layout)
{
    *copy = *index;
    copy->layout = layout;
    for (Ladder *ladder = copy->ladders; ladder < copy->ladders + FREE_KINDS; ladder++) {
        ladder->sets = copy_items(ladder->sets, (gsize)ladder->count * index->words);
        ladder->rung_of_node = copy_items(ladder->rung_of_node, layout->node_count);
    }
    copy->rungs_of_shape = copy_items(index->rungs_of_shape, index->shape_count + 1);
    copy->exact_shapes = bitset_copy(index->exact_shapes, index->shape_count);
}

void free_index_clear(FreeIndex *index)
{
    for (FreeKind kind = 0; kind < FREE_KINDS; kind++) {
        g_free(index->ladders[kind].sets);
        g_free(index->ladders[kind].rung_of_node);
    }
    g_free(index->rungs_of_shape);
    g_free(index->exact_shapes);
}

static inline void climb(Ladder *ladder, gsize words, guint node, Amount amount)
{
    gsize rung = ladder->rung_of_node[node];
    while (ladder->rungs[rung + 1] <= amount)
        bitset_add(ladder->sets + ++rung * words, node);
    while (ladder->rungs[rung] > amount)
        bitset_remove(ladder->sets + rung-- * words, node);
    ladder->rung_of_node[node] = (guint8)rung;
}

void free_index_update(FreeIndex *index, guint node, const Amount *room)
{
    const Layout *layout = index->layout;
    const NodeLayout *own = &layout->nodes[node];
    Amount gpus = 0;
    Amount idle_gpus = 0;
    for (guint i = 0; i < own->bin_count; i++) {
        Amount left = room[layout->first_bin + i];
        gpus += whole_gpus_in(&own->bins[i], left);
        idle_gpus += left >= (Amount)layout->jobs_per_gpu;
    }
    climb(&index->ladders[FREE_CPUS], index->words, node, shareable_cpus(room, layout->rows));
    climb(&index->ladders[FREE_MEMORY], index->words, node,
          own->mem_mb > 0 ? MIN(room[MEMORY], PLENTY) : PLENTY);
    climb(&index->ladders[FREE_GPUS], index->words, node, gpus);
    if (layout->jobs_per_gpu > 1)
        climb(&index->ladders[FREE_IDLE_GPUS], index->words, node, idle_gpus);
}
