/* Reading what the commands of Slurm print, and Torque's nodes file. `error` must not be NULL. */
#pragma once

#include "config/draft/draft.h"
#include "config/reading/listings/text-table.h"

#define START_COLUMN "TimeStart|Start"

/* Any mix of scontrol show config, node, partition and reservation. */
gboolean read_scontrol(Draft *draft, Lines *lines, GError **error);
gboolean read_sacctmgr_dump(Draft *draft, Lines *lines, GError **error);
gboolean read_licenses(Draft *draft, Lines *lines, GError **error);
gboolean read_usage(Draft *draft, Lines *lines, GError **error);
gboolean read_torque_nodes(Draft *draft, Lines *lines, GError **error);

/* A table of any kind, which goes to one of the readers below. */
gboolean read_cluster_table(Draft *draft, Lines *lines, GError **error);

/* Whether the line is the header of such a table. */
gboolean is_table_header(const char *line);

/* QOS, associations, events, reservations or shares. */
gboolean is_sacctmgr_column(const char *name);
gboolean is_sacctmgr_table(const TextTable *table);
gboolean read_sacctmgr_table(Draft *draft, const TextTable *table, GError **error);
gboolean read_cluster_events(Draft *draft, const TextTable *table, const char *cluster, GError **error);

/* Nodes, from sinfo or a spreadsheet. */
gboolean is_node_column(const char *name);
gboolean is_node_table(const TextTable *table);
gboolean read_node_table(Draft *draft, const TextTable *table, GError **error);

/* Speeds of jobs by type of GPU. The table's rows are not yet split, and `header` is the number of one. */
gboolean is_speed_table_header(const char *line);
gboolean is_speed_table_file(const char *path);
gboolean read_speed_table(Draft *draft, const TextTable *table, guint header, GError **error);

/* Splits a table that has no header and names its columns, or says why that cannot be done. */
gboolean supply_header(TextTable *table, Warnings *warnings, GError **error);

/* Whether a line is empty, a comment, or what a spreadsheet or Markdown puts round a table. */
gboolean is_filler(const char *line);

/* The next line that is no filler, or NULL. */
char *listing_next(Lines *lines, GError **error);

/* "file:line" of the last line read. The caller frees it. */
char *listing_place(const Lines *lines);
