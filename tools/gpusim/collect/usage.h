/* What accounts, users and QOS have used by now, and the jobs since the period began. From these a replay
 * works out the usage at its start. */
#pragma once

#include "collect/folder.h"

#define USAGE_FILE "usage.txt"

void usage_print(const Order *order);

/* Stages the file, or else adds to `caveats` what its absence costs. `config` is the output of scontrol show
 * config, or NULL. */
gboolean usage_fetch(const Folder *folder, const char *config, GPtrArray *caveats, GError **error);
