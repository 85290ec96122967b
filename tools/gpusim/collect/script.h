/* What collect would run, as a shell script. */
#pragma once

#include "collect/folder.h"

gboolean script_print(const char *folder, const Order *order, gint64 piece_s, GError **error);
