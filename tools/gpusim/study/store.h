/* The files of a study's results. Each holds one record: {"version", "kind", "checksum", "body"}. */
#pragma once

#include <glib.h>
#include <jansson.h>

#define PLAN_FILE "study.json"

/* Where a study's results go unless told: NAME.results beside NAME.yaml. The caller frees it. */
char *default_folder(const char *study_file);

/* SHA-256 of the value as JSON. The caller frees it. */
char *digest_json(const json_t *value);

/* `kind` is "plan", "result" or "shard". Names in `body` give way to aliases if those are on. */
gboolean store_write(const char *path, const char *kind, json_t *body, GError **error);

/* The record's body, with its kind under "kind". A file that is damaged gives GPUSIM_ERROR_IO, and one of a
 * later version GPUSIM_ERROR_INPUT. The caller frees the result. */
json_t *store_read(const char *path, GError **error);

/* Fails if the file is there and is not a record that this version could have written. */
gboolean store_may_replace(const char *path, GError **error);

/* The file for an element of a plan's "scenarios". The caller frees it. */
char *result_path(const char *folder, const json_t *entry);
