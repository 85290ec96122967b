/* The records in Slurm's JSON, and how their members become the text of keys. */
#pragma once

#include "base/json-values.h"
#include "config/draft/draft.h"

typedef struct {
    Draft *draft;
    Origin origin;       /* the file */
    const char *cluster; /* whose associations are read, or NULL */
    GError **error;      /* not NULL */
} JsonReader;

/* Each adds one record to the draft. */
gboolean read_json_node(JsonReader *reader, const json_t *record);
gboolean read_json_partition(JsonReader *reader, const json_t *record);
gboolean read_json_node_group(JsonReader *reader, const json_t *record); /* of sinfo, from Slurm 23.02 */
gboolean read_json_reservation(JsonReader *reader, const json_t *record);
gboolean read_json_qos(JsonReader *reader, const json_t *record);
gboolean read_json_association(JsonReader *reader, const json_t *record);
gboolean read_json_share(JsonReader *reader, const json_t *record);

/* The member at the first of several paths, as in "maximums.time|max_time_limit", that the record has. */
const json_t *first_member(const json_t *record, const char *paths);

/* A value as a key takes it, or NULL if it sets nothing. The caller frees it. */
typedef char *(*Spell)(const json_t *value);

/* A string, a number, or a list of strings joined by commas. NULL for all the ways of saying "unset". */
char *spell_value(const json_t *value);
char *spell_if_not_empty(const json_t *value);
char *spell_if_not_zero(const json_t *value);

/* A list of words, of which `renamed` changes some or drops them: "DENY_LIMIT=DenyOnLimit|NOT_SET=". */
char *spell_words(const json_t *value, const char *renamed);

/* A number in plain or in {"set", "number"} form, or else `fallback`. */
gint64 integer_of(const json_t *value, gint64 fallback);

typedef struct {
    const char *paths, *key;
    Spell spell; /* NULL for spell_if_not_empty() */
} JsonField;

/* Sets the keys that the entry does not have yet. The table ends in an empty row. */
gboolean read_json_fields(JsonReader *reader, const json_t *record, const JsonField *fields, Entry *entry);
gboolean offer_key(JsonReader *reader, Entry *entry, const char *key, const char *text);

/* The text of the member that names the record, or NULL with an error. */
const char *name_of_record(JsonReader *reader, const json_t *record, const char *member, const char *kind);
