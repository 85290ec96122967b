/* The nodes that something has happened to, so that a cache can catch up with just those. */
#pragma once

#include "base/bitset.h"

enum {
    LOG_LENGTH = 1024
};

typedef struct {
    guint32 nodes[LOG_LENGTH]; /* the latest */
    guint64 count;
    guint64 *count_at; /* by node: the count once it had last been added */
    guint node_count;
} NodeLog;

static inline void node_log_init(NodeLog *log, guint node_count)
{
    *log = (NodeLog){.count_at = g_new0(guint64, node_count), .node_count = node_count};
}

static inline void node_log_clear(NodeLog *log)
{
    g_free(log->count_at);
}

static inline void node_log_add(NodeLog *log, guint node)
{
    log->nodes[log->count++ % LOG_LENGTH] = node;
    log->count_at[node] = log->count;
}

/* Lists once each node of a set that has been added since the log had some count, and returns how many those
 * are. The list needs room for one more than that. */
static inline guint node_log_list(const NodeLog *log, guint64 since, const Bitset *among, guint32 *list)
{
    guint count = 0;
    if (log->count - since > MIN(LOG_LENGTH, log->node_count)) {
        BITSET_FOREACH (node, among, log->node_count) {
            list[count] = node;
            count += log->count_at[node] > since;
        }
        return count;
    }
    for (; since < log->count; since++) {
        guint32 node = list[count] = log->nodes[since % LOG_LENGTH];
        count += (guint)(bitset_has(among, node) & (log->count_at[node] == since + 1));
    }
    return count;
}
