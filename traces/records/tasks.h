/* The waiting tasks of an array, which a queue listing shows as one row. */
#pragma once

#include <glib.h>

/* The ids that one such as 12_[4-9:2,11%3] stands for. NULL if it is cut short or names more than `most`. */
GPtrArray *expand_tasks(const char *id, gint64 most);

/* Whether an id such as 12_[4-9] names the task. */
gboolean tasks_include(const char *id, gint64 task);
