#include "analysis/comparison/pairing.h"
#include "analysis/validation.h"

#include <gpusim/verdict.h>

enum {
    MOST_DOUBTS_NAMED = 3
};

const char *verdict_name(VerdictKind kind)
{
    static const char *const names[] = {"unclear", "better", "worse", "trade-off", "cannot-tell"};
    return names[kind];
}

static const char *add_sentence(GpusimComparison *comparison, const char *text, const char *sentence)
{
    if (strstr(text, sentence) != NULL)
        return text;
    g_autofree char *joined = g_strconcat(text, *text != '\0' ? " " : "", sentence, NULL);
    return g_string_chunk_insert(comparison->text, joined);
}

void withdraw_verdict(GpusimComparison *comparison, const char *reason, const char *remedy)
{
    Verdict *verdict = &comparison->verdict;
    verdict->reason =
        add_sentence(comparison, verdict->kind == VERDICT_CANNOT_TELL ? verdict->reason : "", reason);
    verdict->remedy = add_sentence(comparison, verdict->remedy, remedy);
    verdict->kind = VERDICT_CANNOT_TELL;
}

static gboolean is_refused_in(const Warnings *warnings, const char *key)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(warnings); *each != NULL; each++)
        if ((*each)->kind == GPUSIM_KIND_REFUSED && g_strcmp0((*each)->subject, key) == 0)
            return TRUE;
    return FALSE;
}

static void weigh_refusals(GpusimComparison *comparison, const Warnings *before, const Warnings *after)
{
    for (const GpusimDiagnostic *const *each = warnings_get_diagnostics(after); *each != NULL; each++)
        if ((*each)->kind == GPUSIM_KIND_REFUSED && !is_refused_in(before, (*each)->subject))
            withdraw_verdict(comparison, (*each)->text, "Correct the configuration.");
}

void weigh_doubts(GpusimComparison *comparison, const GpusimSchedule *before, const GpusimSchedule *after)
{
    weigh_refusals(comparison, before->cluster->warnings, after->cluster->warnings);
    /* A key that an excerpt lacks was deleted only if the baseline is an excerpt too, and has it. */
    if (is_refused_in(before->cluster->omissions, "SlurmctldHost"))
        weigh_refusals(comparison, before->cluster->omissions, after->cluster->omissions);
    g_auto(GStrv) lines = gpusim_list_unjudged(before);
    g_autoptr(GPtrArray) doubts =
        gpusim_find_doubts((const char *const *)lines, after, comparison->figures.identical > 0);
    for (guint i = 0; i < doubts->len; i++) {
        const GpusimDoubt *doubt = doubts->pdata[i];
        if (i < MOST_DOUBTS_NAMED)
            withdraw_verdict(comparison, doubt->reason, doubt->remedy);
        else
            warn_about(comparison->notes, GPUSIM_KIND_NOT_MODELLED, doubt->setting, "%s", doubt->reason);
    }
    if (doubts->len > MOST_DOUBTS_NAMED)
        withdraw_verdict(comparison, "The notes name further such settings.", "");
}

static gboolean is_harmful(VerdictKind kind)
{
    return kind == VERDICT_WORSE || kind == VERDICT_TRADE_OFF;
}

/* A change that has a price at every speed keeps its verdict, whether or not some speed buys a gain. */
void weigh_assumption(GpusimComparison *comparison, const GpusimComparison *other, const char *assumption,
                      const char *remedy)
{
    const Verdict *own = &comparison->verdict;
    widen_levels(comparison, other);
    if (own->kind == other->verdict.kind || own->kind == VERDICT_CANNOT_TELL ||
        (is_harmful(own->kind) && is_harmful(other->verdict.kind)))
        return;
    g_autofree char *reason =
        g_strdup_printf("The verdict depends on speeds that are not known: it is %s as replayed, and %s %s.",
                        verdict_name(own->kind), verdict_name(other->verdict.kind), assumption);
    withdraw_verdict(comparison, reason, remedy);
}

/* The first of `others` whose verdict is of one of two kinds, or NULL. */
static const Verdict *find_verdict(const GPtrArray *others, VerdictKind kind, VerdictKind or_kind)
{
    for (guint i = 0; i < others->len; i++) {
        const Verdict *verdict = &((const GpusimComparison *)others->pdata[i])->verdict;
        if (verdict->kind == kind || verdict->kind == or_kind)
            return verdict;
    }
    return NULL;
}

/* The verdict of another model that speaks most against `own`, or NULL. A price in jobs stands without one
 * in waits. */
static const Verdict *find_dissent(const Verdict *own, const GPtrArray *others)
{
    const Verdict *gain = find_verdict(others, VERDICT_BETTER, VERDICT_BETTER);
    const Verdict *harm = find_verdict(others, VERDICT_WORSE, VERDICT_TRADE_OFF);
    const Verdict *neither = find_verdict(others, VERDICT_UNCLEAR, VERDICT_UNCLEAR);
    if (own->kind == VERDICT_BETTER)
        return harm != NULL ? harm : neither;
    if (own->kind == VERDICT_UNCLEAR)
        return harm != NULL ? harm : gain;
    return own->loses_jobs ? NULL : gain != NULL ? gain : own->kind == VERDICT_WORSE ? neither : NULL;
}

void weigh_models(GpusimComparison *comparison, const GPtrArray *others)
{
    Verdict *own = &comparison->verdict;
    const Verdict *withdrawn = find_verdict(others, VERDICT_CANNOT_TELL, VERDICT_CANNOT_TELL);
    if (own->kind != VERDICT_CANNOT_TELL && withdrawn != NULL)
        withdraw_verdict(comparison, withdrawn->reason, withdrawn->remedy);
    const Verdict *dissent = own->kind != VERDICT_CANNOT_TELL ? find_dissent(own, others) : NULL;
    if (dissent == NULL)
        return;
    g_autofree char *reason =
        g_strdup_printf("Models that fit the record disagree: it is %s under the best, and %s under another.",
                        verdict_name(own->kind), verdict_name(dissent->kind));
    if (own->kind != VERDICT_UNCLEAR && dissent->kind != VERDICT_UNCLEAR) {
        withdraw_verdict(
            comparison, reason,
            "Give the site's real settings, or remove from the fitted file the alternatives that are wrong.");
        return;
    }
    own->kind = VERDICT_UNCLEAR;
    own->reason = add_sentence(comparison, "", reason);
}

void weigh_poor_fit(GpusimComparison *comparison)
{
    comparison->verdict.has_poor_fit = TRUE;
    for (guint i = 0; i < comparison->changes->len; i++) {
        GpusimChange *change = &g_array_index(comparison->changes, GpusimChange, i);
        if (strcmp(change->verdict, "better") == 0)
            change->verdict = "unclear";
    }
    /* That jobs are lost does not rest on the waits. */
    if (comparison->verdict.kind != VERDICT_WORSE || !comparison->verdict.loses_jobs)
        withdraw_verdict(comparison, "The baseline does not match the record.",
                         "Complete the configuration until it does; gpusim validate looks for what it lacks, "
                         "and gpusim calibrate fits that to the record.");
}

void gpusim_comparison_weigh_fit(GpusimComparison *comparison, const GpusimValidation *fit)
{
    if (validation_is_poor(fit))
        weigh_poor_fit(comparison);
}

const char *gpusim_comparison_get_verdict(const GpusimComparison *comparison)
{
    return verdict_name(comparison->verdict.kind);
}

const char *gpusim_comparison_get_reason(const GpusimComparison *comparison)
{
    return comparison->verdict.reason;
}

const char *gpusim_comparison_get_remedy(const GpusimComparison *comparison)
{
    return comparison->verdict.remedy;
}
