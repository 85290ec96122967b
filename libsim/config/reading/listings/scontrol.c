/* The output of scontrol show config, node, partition and reservation, with each record on several lines or
 * on one. Several outputs may be joined. */
#include "config/reading/listings/listings.h"

#include "base/quantity.h"
#include "base/words.h"
#include "config/reading/inventory.h"
#include "model/release.h"

#define NOTHING "|(null)|n/a"

/* The rest of a node's keys tell what it is doing. */
#define NODE_KEYS                                                                                          \
    "CPUs|Sockets|Boards|CoresPerSocket|ThreadsPerCore|RealMemory|CoreSpecCount|CPUSpecList|MemSpecLimit|" \
    "Weight|Features|Gres"

typedef struct {
    Draft *draft;
    Entry *entry;       /* the record being read, or NULL */
    GString *node;      /* the node of a reservation whose CoreIDs come next */
    gboolean in_config; /* as opposed to the sections on cgroups and MPI that follow it */
    Origin origin;
    GError **error;
} ScontrolReader;

static gboolean set(const ScontrolReader *reader, Entry *entry, const char *key, const char *value)
{
    return draft_set(reader->draft, entry, key, value, reader->origin, reader->error);
}

/* JobDefaults=DefCpuPerGPU=6,DefMemPerGPU=4000 */
static gboolean set_job_defaults(const ScontrolReader *reader, Entry *entry, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) == 2 && !set(reader, entry, parts[0], parts[1]))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_setting(const ScontrolReader *reader, Entry *entry, const char *key, const char *value)
{
    gboolean is_unset =
        is_one_of(value, NOTHING "|(null type)") ||
        (is_one_of(value, "NONE|GLOBAL") &&
         is_one_of(key, "SelectTypeParameters|OverTimeLimit|SuspendTime|SuspendTimeout|ResumeTimeout")) ||
        (same_word(value, "UNLIMITED") && starts_with_word(key + MIN(3, strlen(key)), "MemPer"));
    if (same_word(key, "JobDefaults"))
        return set_job_defaults(reader, entry, value);
    g_autofree char *totals = g_strconcat(same_word(key, "TotalCPUs") ? "cpu=" : "", value, NULL);
    if (!is_unset && is_one_of(key, "TotalCPUs|TRES")) /* TRES comes later, where the release shows it */
        inventory_note_totals(reader->draft, entry, totals);
    return is_unset || is_one_of(key, "TotalCPUs|TotalNodes|TRES|NodeSets") || set(reader, entry, key, value);
}

/* "KillWait = 30 sec". Keys such as BOOT_TIME and SlurmctldHost[0] are not those of slurm.conf. From Slurm
 * 24.05 scripts are numbered, as in Epilog[0]. */
static gboolean read_config_line(ScontrolReader *reader, char *key, char *value)
{
    if (is_digit(*value))
        value[strcspn(value, " \t")] = '\0';
    reader->draft->from_slurm_conf = TRUE;
    if (starts_with_word(key, "Epilog") || starts_with_word(key, "Prolog"))
        key[strcspn(key, "[")] = '\0';
    return (strpbrk(key, "_[") != NULL && !same_word(key, VERSION_KEY)) ||
           read_setting(reader, reader->draft->global, key, value);
}

static gboolean read_node_item(const ScontrolReader *reader, const char *key, const char *value)
{
    Draft *draft = reader->draft;
    value = is_one_of(value, NOTHING) ? "" : value;
    if (same_word(key, "State"))
        inventory_note_state(draft, reader->entry, value, reader->origin);
    g_auto(GStrv) partitions = g_strsplit(same_word(key, "Partitions") ? value : "", ",", -1);
    for (char **name = partitions; *name != NULL; name++) {
        const Entry *partition = inventory_get(draft, SCOPE_PARTITION, *name, reader->origin, reader->error);
        if (partition == NULL)
            return FALSE;
        inventory_join(draft, reader->entry, partition);
    }
    key = same_word(key, "CPUTot") ? "CPUs" : same_word(key, "AvailableFeatures") ? "Features" : key;
    if (same_word(key, "RestrictedCoresPerGPU")) {
        g_autofree char *count = g_strndup(value, strcspn(value, "(")); /* 2(0-3,8-11) */
        return set(reader, reader->entry, key, count);
    }
    return !is_one_of(key, NODE_KEYS) || (*value == '\0' && !is_one_of(key, "Gres|Features")) ||
           set(reader, reader->entry, key, value);
}

static gboolean read_reservation_item(ScontrolReader *reader, const char *key, const char *value)
{
    reader->entry->is_listed |= same_word(key, "NodeCnt");
    if (same_word(key, "NodeName")) {
        g_string_printf(reader->node, "%s:", value);
        return TRUE;
    }
    /* These are totals of what Nodes and CoreIDs hold, unless GRES are reserved. */
    if (is_one_of(value, NOTHING) || (same_word(key, "CoreCnt") && reader->entry->is_listed) ||
        (same_word(key, "TRES") && reader->entry->is_listed && strstr(value, "gres/") == NULL))
        return !same_word(key, "Nodes") || set(reader, reader->entry, key, "");
    g_autofree char *text = g_strconcat(same_word(key, "CoreIDs") ? reader->node->str : "", value, NULL);
    return set(reader, reader->entry, key, text);
}

static gboolean close_record(ScontrolReader *reader)
{
    Entry *entry = g_steal_pointer(&reader->entry);
    return entry == NULL || entry->scope != SCOPE_RESERVATION ||
           draft_add(reader->draft, entry, reader->error);
}

static gboolean open_record(ScontrolReader *reader, Scope scope, const char *name)
{
    if (!close_record(reader))
        return FALSE;
    reader->in_config = FALSE;
    g_string_truncate(reader->node, 0);
    reader->entry = scope == SCOPE_RESERVATION
                        ? draft_new_entry(reader->draft, scope, name, reader->origin)
                        : inventory_get(reader->draft, scope, name, reader->origin, reader->error);
    if (reader->entry != NULL && scope == SCOPE_PARTITION)
        inventory_put_last(reader->draft, reader->entry);
    return reader->entry != NULL;
}

/* What the line begins, or 0. */
static Scope scope_opened_by(const ScontrolReader *reader, const char *line)
{
    if (starts_with_word(line, "NodeName=") && strstr(line, "CoreIDs=") == NULL)
        return SCOPE_NODE;
    if (starts_with_word(line, "PartitionName="))
        return SCOPE_PARTITION;
    /* The record of a reserved node has a line with nothing but that name. */
    gboolean is_of_node = reader->entry != NULL && reader->entry->scope == SCOPE_NODE &&
                          strchr(line, '=') == strrchr(line, '=');
    return starts_with_word(line, "ReservationName=") && !is_of_node ? SCOPE_RESERVATION : 0;
}

static gboolean read_items(ScontrolReader *reader, const char *line)
{
    g_auto(GStrv) words = g_strsplit_set(line, " \t", -1);
    gboolean ok = TRUE;
    for (char **word = words; ok && *word != NULL; word++) {
        char *value = strchr(*word, '=');
        if (value == NULL)
            continue;
        *value++ = '\0';
        if (word == words && scope_opened_by(reader, line) != 0)
            ok = open_record(reader, scope_opened_by(reader, line), value);
        else if (reader->entry == NULL || is_one_of(*word, "Reason|Comment|Extra"))
            break; /* free text, which may hold anything */
        else if (reader->entry->scope == SCOPE_NODE)
            ok = read_node_item(reader, *word, value);
        else if (reader->entry->scope == SCOPE_PARTITION)
            ok = read_setting(reader, reader->entry, *word, value);
        else
            ok = read_reservation_item(reader, *word, value);
    }
    return ok;
}

static gboolean read_line(ScontrolReader *reader, char *line)
{
    char *key_end = line + strcspn(line, "= \t");
    char *equals = key_end + strspn(key_end, " \t");
    if (*equals == '=' && equals != key_end) {
        *key_end = '\0';
        return !reader->in_config || read_config_line(reader, line, g_strchug(equals + 1));
    }
    if (strchr(line, '=') != NULL)
        return read_items(reader, line);
    if (starts_with_word(line, "Configuration data"))
        reader->in_config = TRUE;
    else if (g_regex_match_simple("Configuration:$|^-+$", line, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        reader->in_config = FALSE;
    return TRUE;
}

gboolean read_scontrol(Draft *draft, Lines *lines, GError **error)
{
    g_autoptr(GString) node = g_string_new(NULL);
    ScontrolReader reader = {.draft = draft, .node = node, .in_config = TRUE, .error = error};
    for (char *line = NULL; (line = listing_next(lines, error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        reader.origin.place = place;
        if (!read_line(&reader, g_strstrip(line)))
            return FALSE;
    }
    return *error == NULL && close_record(&reader);
}
