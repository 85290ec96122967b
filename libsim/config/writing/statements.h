/* A cluster put back into words: the entries from which it would be built again. What has its default value
 * is left out. */
#pragma once

#include "config/keys/keys.h"
#include "model/cluster.h"

typedef struct {
    Scope scope;
    char *name;
    gboolean is_user; /* of the account that was stated last */
    GPtrArray *words; /* keys and values in turn */
} Statement;

/* Each of these appends to a list that statements_new() made. */
GPtrArray *statements_new(void);
void state_nodes(const GpusimCluster *cluster, GPtrArray *statements);
/* Leaves out what they inherit from `settings`, the global ones, which may be NULL. */
void state_partitions(const GpusimCluster *cluster, GHashTable *settings, GPtrArray *statements);
/* Adds BlockSizes to `settings`, the global ones, which may be NULL. */
void state_topologies(const GpusimCluster *cluster, Statement *settings, GPtrArray *statements);
void state_qos(const GpusimCluster *cluster, GPtrArray *statements);
void state_associations(const GpusimCluster *cluster, GPtrArray *statements);
void state_credentials(const GpusimCluster *cluster, GPtrArray *statements);
void state_reservations(const GpusimCluster *cluster, GPtrArray *statements);
void state_outages(const GpusimCluster *cluster, GPtrArray *statements);

Statement *statement_add(GPtrArray *statements, Scope scope, const char *name);

/* These add a key unless its value is `usual`. */
void put_text(Statement *statement, const char *key, const char *value, const char *usual);
void put_count(Statement *statement, const char *key, gint64 value, gint64 usual);
void put_number(Statement *statement, const char *key, double value, double usual);
void put_duration(Statement *statement, const char *key, gint64 seconds, gint64 usual);

/* In UTC, and marked so, since the file may be read beside a trace of any zone. An open end is left out. */
void put_time(Statement *statement, const char *key, gint64 time);

/* As a host list, even an empty one. */
void put_nodes(Statement *statement, const GpusimCluster *cluster, const Bitset *nodes);

/* The words of a scope whose codes are among `codes`, unless there are none. */
void put_words(Statement *statement, const char *key, Scope scope, guint codes);

/* Appends "tres=amount" to a comma-separated list. */
void append_tres(GString *list, const char *tres, double amount);
