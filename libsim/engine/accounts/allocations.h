/* The minutes that count against GrpTRESMins and GrpWall: where they start, and when they are reset. */
#pragma once

#include "engine/accounts/limits.h"

/* Starts the new counter of a check from GrpTRESRaw, if that was given. `qos` is NULL for an association's.
 */
void allocation_open(Limits *limits, const Check *check, const Qos *qos, const Association *association);

/* Must be called once all clients are known. It warns of allocations whose usage so far is not known. */
void allocations_begin(Limits *limits, gint64 now, Warnings *warnings);

/* Adds the usage of a run before the replay, which begins `now`. */
void allocations_add_past(Limits *limits, const Client *client, const JobSize *size, gint64 from,
                          gint64 until, gint64 now);

/* Must be called when the time reaches `next_reset`, before anything else happens then. */
void allocations_reset(Limits *limits, gint64 now);
