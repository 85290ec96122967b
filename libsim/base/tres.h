/* Slurm's lists of resources: TRES (cpu=4,gres/gpu:a100=2) and GRES (gpu:a100:2,shard:8). */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* cpu, mem, node, gpu, shard ..., without "gres/" */
    const char *type; /* empty if there is none */
    gint64 count;     /* MiB for mem */
    gboolean generic; /* whether it is a GRES */
} Resource;

/* Both return an array of Resource that points into `text`, which they cut up, or NULL if it is malformed.
 * The caller frees the array. */
GArray *tres_parse(char *text);
GArray *gres_parse(char *text);
