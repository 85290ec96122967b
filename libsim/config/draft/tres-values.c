#include "config/draft/tres-values.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/building/build.h"

#include <math.h>

#define CLEARED "-1|UNLIMITED|INFINITE"
#define TRES_FORM "a form such as cpu=64,mem=500G,gres/gpu=4"

/* NULL if it is no TRES. */
static const char *tres_named(GpusimCluster *cluster, const char *name)
{
    g_autofree char *full = NULL;
    if (starts_with_word(name, "gres:"))
        full = g_strconcat("gres/", name + strlen("gres:"), NULL);
    else if (is_one_of(name, "gpu|shard|mps") || starts_with_word(name, "gpu:"))
        full = g_strconcat("gres/", name, NULL);
    else if (!g_regex_match_simple("^(cpu|mem|node|billing|energy|vmem|pages|(gres|license|fs|bb|ic)/.+)$",
                                   name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return NULL;
    return keep_in_lower_case(cluster, full != NULL ? full : name);
}

/* Reads "mem=4G", or "mem:4G" from a YAML mapping. A suffix multiplies an amount and divides a weight. */
static gboolean parse_tres(GpusimCluster *cluster, char *text, gboolean is_weight, TresAmount *out)
{
    static const char suffixes[] = "KMGTP";
    char *separator = strrchr(text, strchr(text, '=') != NULL ? '=' : ':');
    if (separator == NULL)
        return FALSE;
    *separator = '\0';
    char *end = NULL;
    out->tres = tres_named(cluster, g_strstrip(text));
    out->amount = g_ascii_strtod(separator + 1, &end);
    if (out->tres == NULL || end == separator + 1 || !isfinite(out->amount))
        return FALSE;
    const char *suffix = *end != '\0' ? strchr(suffixes, g_ascii_toupper(*end)) : NULL;
    if (suffix != NULL) {
        int bits = 10 * ((int)(suffix - suffixes) + (strcmp(out->tres, "mem") == 0 ? -1 : 1));
        out->amount = ldexp(out->amount, is_weight ? -bits : bits);
        end++;
    }
    return *end == '\0' && fabs(out->amount) <= LARGEST_NUMBER &&
           (is_weight || out->amount >= 0 || out->amount == -1);
}

void value_tres_weights(GpusimCluster *cluster, Values values, const char *key, GArray *weights)
{
    g_auto(GStrv) items = g_strsplit(value_text(values, key, ""), ",", -1);
    for (char **item = items; *item != NULL; item++) {
        TresAmount weight;
        if (parse_tres(cluster, *item, TRUE, &weight))
            g_array_append_val(weights, weight);
        else
            values_refuse(values, key, "a form such as CPU=1,Mem=0.25G,GRES/gpu=8");
    }
}

GArray *value_used_minutes(GpusimCluster *cluster, Values values)
{
    const char *text = value_text(values, "GrpTRESRaw", "");
    if (is_one_of(text, "|-1"))
        return NULL;
    GArray *used = g_array_new(FALSE, FALSE, sizeof(TresAmount));
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        TresAmount minutes;
        if (!parse_tres(cluster, *item, FALSE, &minutes))
            values_refuse(values, "GrpTRESRaw", "minutes, in a form such as cpu=6400,gres/gpu=400");
        else if (minutes.amount > 0)
            g_array_append_val(used, minutes);
    }
    return used;
}

static gboolean read_tres_limits(GpusimCluster *cluster, LimitKind kind, const char *text, GArray *limits)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        TresAmount amount;
        if (!parse_tres(cluster, *item, FALSE, &amount))
            return FALSE;
        g_array_append_val(limits, ((Limit){kind, amount.tres, amount.amount}));
    }
    return TRUE;
}

void read_limits(GpusimCluster *cluster, const Item *item, GArray *limits, GError **error)
{
    static const char *const forms[] = {
        [MEASURE_JOBS] = "a number of jobs",
        [MEASURE_PRIORITY] = "a priority",
        [MEASURE_MINUTES] = "a form such as 2-00:00:00, or minutes",
        [MEASURE_TRES] = TRES_FORM,
    };
    LimitMeasure measure = item->key->measure;
    LimitKind kind = (LimitKind)item->key->code;
    gint64 count = 0;
    if (measure == MEASURE_NONE || *error != NULL)
        return;
    const char *tres = item->key->tres != NULL ? item->key->tres : "";
    g_autofree char *list = g_strconcat(tres, *tres != '\0' ? "=" : "", item->value, NULL);
    if (is_one_of(item->value, CLEARED))
        g_array_append_val(limits, ((Limit){kind, tres, -1}));
    else if ((measure == MEASURE_JOBS || measure == MEASURE_PRIORITY) && parse_count(item->value, &count))
        g_array_append_val(limits, ((Limit){kind, "", (double)count}));
    else if (measure == MEASURE_MINUTES && parse_duration(item->value, MINUTE_S, &count))
        g_array_append_val(limits, ((Limit){kind, "", (double)divide_up(count, MINUTE_S)}));
    else if (measure != MEASURE_TRES || !read_tres_limits(cluster, kind, list, limits))
        set_input_error(error, "%s: %s: cannot read \"%.60s\" (expected %s; -1 clears it)",
                        item->origin.place, item->key->name, item->value,
                        *tres != '\0' ? "a number" : forms[measure]);
}

PreemptMode value_preempt_mode(GpusimCluster *cluster, Values values)
{
    guint modes = value_words(values, "PreemptMode", SCOPE_PREEMPT_MODE, cluster->warnings);
    if ((modes & (modes - 1)) != 0)
        values_refuse(values, "PreemptMode", "only one of OFF, CANCEL, REQUEUE and SUSPEND");
    return modes != 0 ? (PreemptMode)g_bit_nth_lsf(modes, -1) : PREEMPT_INHERIT;
}
