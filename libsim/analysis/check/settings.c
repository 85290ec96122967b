#include "analysis/check/settings.h"

#include "analysis/check/hardware.h"
#include "config/keys/keys.h"
#include "model/schedule.h"

#include <gpusim/verdict.h>

enum {
    SHOWN_DIGITS = 16
};

/* A key for hashes that only someone with the trace's real names and times can work out. NULL unless names
 * are to be hidden. The caller frees it. */
static char *secret_of(const GpusimTrace *trace)
{
    if (trace->aliases == NULL)
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, trace->by_submit[i]);
        g_autofree char *text = g_strdup_printf("%s %s %" G_GINT64_FORMAT "\n", job->id,
                                                trace_text(trace, job->user), job->submit);
        g_checksum_update(sum, (const guchar *)text, -1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* A line as it is stored. It may name anyone, as in Prolog=/home/ann/start, so where names are hidden only
 * its kind, its partition and its first key are kept, with a hash of the whole. The caller frees the result.
 */
static char *stored_form(const char *line, const GpusimTrace *trace, const char *secret)
{
    if (secret == NULL || strchr(line, '=') == NULL)
        return g_strdup(line);
    g_auto(GStrv) parts = g_regex_split_simple("^([^ =]* (?:PartitionName=[^ ]* )?)[^=]*?([^ =]*)=.*", line,
                                               G_REGEX_RAW | G_REGEX_DOTALL, 0);
    g_autofree char *opening = gpusim_aliases_apply(trace->aliases, parts[1]);
    g_autofree char *lower = g_ascii_strdown(line, -1);
    g_autofree char *hash =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret), lower, -1);
    return g_strdup_printf("%s%s=hidden-%.*s", opening, parts[2], SHOWN_DIGITS, hash);
}

void record_settings(json_t *document, const GpusimSchedule *schedule)
{
    g_autofree char *secret = secret_of(schedule->trace);
    g_auto(GStrv) lines = gpusim_list_unjudged(schedule);
    json_t *unjudged = json_array();
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *stored = stored_form(*line, schedule->trace, secret);
        json_array_append_new(unjudged, json_string(stored));
    }
    json_object_set_new(document, "unjudged", unjudged);

    json_t *omitted = json_array();
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(schedule->cluster->omissions);
         *each != NULL; each++)
        json_array_append_new(omitted, json_string((*each)->subject));
    json_object_set_new(document, "omitted", omitted);
    record_hardware(document, schedule);
}

/* The stored lines, each in its plain form again if it is still in force. The caller frees the array. */
static GPtrArray *recall_unjudged(const json_t *document, const GpusimSchedule *schedule)
{
    g_autofree char *secret = secret_of(schedule->trace);
    g_auto(GStrv) lines = gpusim_list_unjudged(schedule);
    g_autoptr(GHashTable) in_force = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = lines; *line != NULL; line++)
        g_hash_table_insert(in_force, stored_form(*line, schedule->trace, secret), *line);

    GPtrArray *recalled = g_ptr_array_new_with_free_func(g_free);
    const json_t *unjudged = json_object_get(document, "unjudged");
    for (gsize i = 0; i < json_array_size(unjudged); i++) {
        const char *stored = json_string_value(json_array_get(unjudged, i));
        const char *plain = stored != NULL ? g_hash_table_lookup(in_force, stored) : "";
        g_ptr_array_add(recalled, g_strdup(plain != NULL ? plain : stored));
    }
    g_ptr_array_add(recalled, NULL);
    return recalled;
}

static gboolean is_fault(const GpusimDiagnostic *diagnostic)
{
    return diagnostic->kind == GPUSIM_KIND_REFUSED ||
           (diagnostic->kind == GPUSIM_KIND_UNKNOWN_SETTING && key_is_mistyped(diagnostic->subject));
}

void check_configuration(Checkup *checkup, const GpusimCluster *cluster)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(cluster->warnings); *each != NULL;
         each++)
        if (is_fault(*each))
            checkup_add_plain(checkup, "configuration", (*each)->subject, FALSE, (*each)->text);
}

static gboolean is_of_unknown_key(const GpusimDoubt *doubt)
{
    return strcmp(doubt->kind, "unknown-setting") == 0;
}

/* `remark` begins with a blank, or is empty. */
static void add_doubt(Checkup *checkup, const GpusimDoubt *doubt, const char *remark)
{
    g_autofree char *message = g_strconcat("not checked: ", doubt->reason, remark, NULL);
    if (!is_of_unknown_key(doubt) || !key_is_mistyped(doubt->setting)) /* which has failed already */
        checkup_add_plain(checkup, "setting", doubt->setting, FALSE, message);
}

static gboolean lists(const json_t *list, const char *text)
{
    for (gsize i = 0; i < json_array_size(list); i++)
        if (g_strcmp0(json_string_value(json_array_get(list, i)), text) == 0)
            return TRUE;
    return FALSE;
}

void check_changed_settings(Checkup *checkup, const json_t *document, const GpusimSchedule *schedule)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(schedule->cluster->omissions);
         *each != NULL; each++)
        if (!lists(json_object_get(document, "omitted"), (*each)->subject))
            checkup_add_plain(checkup, "configuration", (*each)->subject, FALSE, (*each)->text);

    g_autoptr(GPtrArray) before = recall_unjudged(document, schedule);
    g_autoptr(GPtrArray) doubts =
        gpusim_find_doubts((const char *const *)before->pdata, schedule, checkup->result.is_same_schedule);
    for (guint i = 0; i < doubts->len; i++)
        add_doubt(checkup, doubts->pdata[i], "");
    check_changed_hardware(checkup, document, schedule);
}

void check_unrecorded_settings(Checkup *checkup, const GpusimSchedule *schedule, gboolean has_changed)
{
    g_autoptr(GPtrArray) doubts = gpusim_find_doubts((const char *[]){NULL}, schedule, FALSE);
    for (guint i = 0; i < doubts->len; i++)
        if (is_of_unknown_key(doubts->pdata[i]))
            add_doubt(checkup, doubts->pdata[i], "");
        else if (has_changed)
            add_doubt(checkup, doubts->pdata[i], " The baseline is too old to say whether that is new.");
}
