/* maui.cfg: reading it into a draft, and building its rules and standing reservations. `error` must not be
 * NULL. */
#pragma once

#include "base/lines.h"
#include "config/draft/draft.h"
#include "model/cluster.h"

gboolean read_maui_cfg(Draft *draft, Lines *lines, GError **error);

/* Whether a change is in maui.cfg's syntax: "FSWEIGHT 10", or "USERCFG[bob] MAXJOB=4". */
gboolean is_maui_line(const char *line);
gboolean read_maui_line(Draft *draft, const char *line, Origin origin, GError **error);

gboolean draft_uses_maui(const Draft *draft);

/* Torque's nodes file names no queues, so each that the trace names becomes a partition of all nodes. */
gboolean add_maui_classes(Draft *draft, GError **error);

/* These follow the partitions and the other reservations. */
gboolean build_maui_rules(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_standing_reservations(GpusimCluster *cluster, const Draft *draft, GError **error);
