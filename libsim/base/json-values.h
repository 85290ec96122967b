/* Values in Slurm's JSON. Releases after 22.05 wrap numbers in objects, and words in lists. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The member at a path such as "time.start", or NULL. */
const json_t *member_at(const json_t *value, const char *path);

/* -1 if it is not set, or infinite. */
gint64 number_of(const json_t *value);

/* The version of the Slurm that wrote a document, or NULL. */
const char *slurm_version_of(const json_t *document);

/* Each appends the value as sacct prints it: a number, a list of TRES, and an array's waiting tasks. */
void append_number(GString *out, gint64 number);
void append_tres_list(GString *out, const json_t *list);
void append_tasks(GString *out, const char *tasks);
