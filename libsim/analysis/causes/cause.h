/* Making causes, and the words that their lines share. */
#pragma once

#include "analysis/causes/inquiry.h"

enum {
    MOST_EVENTS = 50 /* of one kind, so that a fitted file stays short */
};

/* An array that owns its causes. */
GPtrArray *causes_new(void);

/* Takes over `finding` and `change`, which may be NULL. The share is 0, and there are no dates. */
GpusimCause *causes_add(GPtrArray *causes, const char *kind, char *finding, char *change,
                        const char *command);
GpusimCause *causes_add_copy(GPtrArray *causes, const GpusimCause *cause);

/* Sorts by share, the largest first. */
void causes_rank(GPtrArray *causes);

/* Keeps the MOST_EVENTS largest, in order of time. */
void causes_keep_largest_events(GPtrArray *causes);

double inquiry_share(const Inquiry *inquiry, double waited_s);

/* The nodes that the model has in an outage or a reservation at a time. The caller frees the result. */
Bitset *find_closed_nodes(const GpusimCluster *cluster, gint64 time);

/* The caller frees each of these. */
char *quote_name(const char *name); /* if a line of configuration needs that */
char *format_time(const GpusimTrace *trace, gint64 time);
char *format_nodes(const GpusimCluster *cluster, const Bitset *nodes); /* ALL, or a host list */
char *format_drain(const GpusimSchedule *schedule, const Bitset *nodes, gint64 from, gint64 until);
