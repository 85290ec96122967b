/* Reading slurm.conf, gres.conf and single lines in their syntax. */
#pragma once

#include "base/lines.h"
#include "config/draft/draft.h"

/* Reads the lines of the file at `path`, what it includes, and the gres.conf beside it. */
gboolean read_slurm_conf(Draft *draft, const char *path, Lines *lines, GError **error);

gboolean read_gres_conf(Draft *draft, const char *path, Lines *lines, GError **error);

/* Reads one line or command, or several joined by ";". */
gboolean read_conf_lines(Draft *draft, const char *text, Origin origin, GError **error);

/* Also what scontrol show topology prints. */
gboolean read_topology_conf(Draft *draft, const char *path, Lines *lines, GError **error);
