/* What a Torque or PBS Pro job asked for and where it ran, as the fields of a record. */
#pragma once

#include "traces/records/fields.h"

/* The values of a log record's keys; NULL where it has none. */
typedef struct {
    const char *nodes, *needed_nodes, *select, *gres, *procs, *ncpus, *ngpus, *mem, *pmem,
        *place; /* under Resource_List */
    const char *exec_host, *exec_gpus, *exec_vnode;
} PbsResources;

/* Sets the fields, with text that it puts in `storage`. */
gboolean pbs_request_read(const PbsResources *resources, Fields *fields, GStringChunk *storage,
                          GError **error);
