/* What collect would run, as a shell script. */
#pragma once

#include "collect/folder.h"

gboolean script_print(const char *folder, const char *asked, const Order *order, GError **error);
