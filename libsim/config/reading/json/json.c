#include "config/reading/json/json.h"

#include "base/words.h"
#include "config/reading/json/records.h"
#include "model/release.h"

enum {
    LARGEST_DOCUMENT = 32 << 20
};

#define WHAT_IS_READ                                                                                         \
    "give scontrol show node, partition or reservation, sinfo, sacctmgr show qos or assoc, or sshare, with " \
    "--json or without"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A list that jq has taken out of its document is told by a member of its records. */
static const struct {
    const char *list, *telling_members;
    gboolean (*read)(JsonReader *reader, const json_t *record);
} kinds[] = {
    {"sinfo", "nodes.nodes", read_json_node_group},
    {"nodes", "real_memory", read_json_node},
    {"partitions", "maximums|max_time_limit", read_json_partition},
    {"reservations", "node_list", read_json_reservation},
    {"qos", "limits", read_json_qos},
    {"associations", "shares_raw", read_json_association},
    {"shares.shares", "shares_normalized", read_json_share},
};

/* A database may serve several clusters: the one that slurm.conf names is read, or else the first. */
static const char *choose_cluster(const JsonReader *reader, const json_t *records)
{
    const char *first = NULL;
    gboolean several = FALSE;
    for (gsize i = 0; i < json_array_size(records); i++) {
        const char *name = json_string_value(first_member(json_array_get(records, i), "cluster"));
        if (name != NULL && same_word(name, entry_text(reader->draft->global, "ClusterName")))
            return name;
        first = first != NULL ? first : name;
        several |= name != NULL && !same_word(name, first);
    }
    if (several)
        warn_as(reader->draft->warnings, GPUSIM_KIND_GUESS,
                "%s lists several clusters, and %.60s is read. To choose another, give a slurm.conf with its "
                "ClusterName before it.",
                reader->origin.place, first);
    return first;
}

static gboolean refuse_other_kind(const JsonReader *reader, const json_t *root)
{
    const char *name = reader->origin.place;
    if (first_member(root, "jobs") != NULL)
        return fail(reader->error, "%s: this is Slurm's JSON of jobs, not of a cluster. Jobs go to --trace",
                    name);
    if (first_member(root, "slurm_conf") != NULL)
        return fail(reader->error,
                    "%s: Slurm's settings are not read from JSON; give scontrol show config without --json, "
                    "or slurm.conf",
                    name);
    const char *subject = "something else";
    for (void *at = json_object_iter((json_t *)root); at != NULL;
         at = json_object_iter_next((json_t *)root, at))
        if (!is_one_of(json_object_iter_key(at), "meta|errors|warnings|last_update"))
            subject = json_object_iter_key(at);
    return fail(reader->error, "%s: this is Slurm's JSON of %.40s, which is not read; " WHAT_IS_READ, name,
                subject);
}

static gboolean read_document(JsonReader *reader, const json_t *root)
{
    const json_t *complaint = json_array_get(first_member(root, "errors"), 0);
    g_autofree char *cause = spell_if_not_empty(first_member(complaint, "description|error"));
    if (complaint != NULL)
        return fail(reader->error, "%s: Slurm's JSON reports an error (%.100s); export it again",
                    reader->origin.place, cause != NULL ? cause : "of no description");
    const char *version = slurm_version_of(root);
    if (release_of_version(version) != RELEASE_UNKNOWN &&
        !offer_key(reader, reader->draft->global, VERSION_KEY, version))
        return FALSE;
    gboolean is_known = FALSE;
    for (gsize kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        gboolean is_bare =
            !is_known && first_member(json_array_get(root, 0), kinds[kind].telling_members) != NULL;
        const json_t *records = is_bare ? root : first_member(root, kinds[kind].list);
        is_known |= json_is_array(records);
        reader->cluster = kinds[kind].read == read_json_association ? choose_cluster(reader, records) : NULL;
        for (gsize i = 0; i < json_array_size(records); i++)
            if (!kinds[kind].read(reader, json_array_get(records, i)))
                return FALSE;
    }
    return is_known || refuse_other_kind(reader, root);
}

static int count_lines(const char *from, const char *until)
{
    int count = 0;
    for (; from < until; from++)
        count += *from == '\n';
    return count;
}

gboolean read_cluster_json(Draft *draft, Lines *lines, GError **error)
{
    const char *name = lines_name(lines);
    gsize length = 0;
    const char *text = lines_peek(lines, LARGEST_DOCUMENT + 1, &length, error);
    if (text == NULL)
        return FALSE;
    if (length > LARGEST_DOCUMENT)
        return fail(
            error, "%s: the JSON is larger than 32 MiB; give the same command's output without --json", name);

    /* Several documents may be joined. Those of sinfo -M, each under a line "CLUSTER: name", are of other
     * clusters. */
    JsonReader reader = {.draft = draft, .origin.place = name, .error = error};
    json_error_t fault;
    for (const char *at = strpbrk(text, "{["); at != NULL; at = strpbrk(at, "{[")) {
        g_autoptr(json_t) root = json_loads(at, JSON_DISABLE_EOF_CHECK, &fault);
        if (root == NULL)
            return fail(error, "%s:%d: not valid JSON: %s; export it again", name,
                        count_lines(text, at) + fault.line, fault.text);
        if (!read_document(&reader, root))
            return FALSE;
        at += fault.position;
        if (starts_with_word(at + strspn(at, " \t\r\n"), "CLUSTER:")) {
            warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                    "%s lists several clusters, and the first is read; sinfo -M NAME lists one.", name);
            break;
        }
    }
    return TRUE;
}

gboolean refuse_slurm_yaml(Draft *draft, Lines *lines, GError **error)
{
    (void)draft;
    return fail(error, "%s: this is what Slurm prints with --yaml, which is not read; " WHAT_IS_READ,
                lines_name(lines));
}
