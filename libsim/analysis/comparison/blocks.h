/* Cutting a trace into blocks of whole days or weeks. Jobs that wait together are not independent, but such
 * blocks nearly are. */
#pragma once

#include "model/trace.h"

enum {
    FEWEST_BLOCKS = 5,
    MOST_BLOCKS = 48
};

typedef struct {
    guint count;                /* 0 if there would be too few */
    gint64 starts[MOST_BLOCKS]; /* of each */
    double days;                /* their median length */
    guint8 *of_job;             /* by its submit time; 0 if there are no blocks */
} Blocks;

void blocks_init(Blocks *blocks, const GpusimTrace *trace);
void blocks_init_none(Blocks *blocks, const GpusimTrace *trace);
void blocks_clear(Blocks *blocks);
