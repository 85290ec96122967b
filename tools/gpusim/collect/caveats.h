/* What every replay of a collection is to warn of, beyond missing listings and fields. */
#pragma once

#include "collect/folder.h"

#define CAVEATS_FILE "caveats.txt"

/* `config` is the output of scontrol show config, or NULL. */
void add_doubts(const Folder *folder, const char *config, GPtrArray *caveats);

/* Stages the caveats, and shows them. */
gboolean caveats_write(const Folder *folder, const GPtrArray *caveats, GError **error);
