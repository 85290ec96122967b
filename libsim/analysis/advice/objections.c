/* The best of many trials looks better than it is, so each finalist must show its gain again: on jobs or
 * replicates that the search has not seen, and then on the whole trace as compare would judge it. */
#include "analysis/advice/search.h"

#include "analysis/comparison/pairing.h"

static const Objection none = {0};

Objection lack_of_showing(const Trial *trial)
{
    return (Objection){.reason = trial->failure != NULL ? trial->failure
                                                        : "the budget ran out before it was confirmed"};
}

/* The verdict's reason, as a clause. */
static Objection object_by_verdict(Search *search, const Verdict *verdict)
{
    g_autofree char *clause = g_strdup(verdict->reason);
    if (g_str_has_suffix(clause, "."))
        clause[strlen(clause) - 1] = '\0';
    if (*clause != '\0' && g_ascii_islower(clause[1]))
        *clause = g_ascii_tolower(*clause);
    return (Objection){g_string_chunk_insert_const(search->text, clause),
                       .is_unproven = verdict->kind == VERDICT_CANNOT_TELL};
}

/* A gain that is there, but within the noise, has not been shown to fail. */
static Objection object_to_later_part(const Search *search, const Trial *trial)
{
    gboolean is_split = search->trials.parts.split != GPUSIM_NO_TIME;
    const Showing *showing = &trial->at[STAGE_CONFIRM];
    if (showing->harm != NULL || aim_surely_gains(&search->aim, showing->comparison))
        return (Objection){.reason = showing->harm};
    if (aim_gains(&search->aim, showing->comparison))
        return (Objection){.reason = is_split ? "on the later part of the trace its gain is not clear"
                                              : "on fresh replicates its gain is not clear"};
    return (Objection){.reason = is_split ? "its gain does not hold on the later part of the trace"
                                          : "its gain does not hold on fresh replicates"};
}

/* The verdict is about the mean wait of all jobs. For that aim nothing but `better` will do. An aim that was
 * asked for may cost other jobs, and the verdict then says so. */
static gboolean accepts_verdict(const Search *search, VerdictKind kind)
{
    if (kind == VERDICT_CANNOT_TELL || aim_is_mean_wait(&search->aim))
        return kind == VERDICT_BETTER;
    return kind != VERDICT_WORSE || search->trials.options.minimize != NULL;
}

Objection object_to_whole(Search *search, const Trial *trial)
{
    const Showing *showing = &trial->at[STAGE_WHOLE];
    const GpusimComparison *comparison = showing->comparison;
    const char *harm = trial->step->kind == HARDWARE ? showing->loss : showing->harm;
    if (harm != NULL)
        return (Objection){.reason = harm};
    if (!aim_gains(&search->aim, comparison))
        return (Objection){.reason = "over the whole trace it gains too little"};
    if (!showing->meets_requirements)
        return (Objection){.reason = "it does not meet the requirements"};
    if (aim_surely_gains(&search->aim, comparison))
        return accepts_verdict(search, comparison->verdict.kind)
                   ? none
                   : object_by_verdict(search, &comparison->verdict);
    if (aim_measure(&search->aim, comparison).blocks == 0)
        return (Objection){.reason = "over the whole trace its gain is not clear"};
    return (Objection){"the days differ too much for its gain to be clear; a longer trace may settle it",
                       .is_unproven = comparison->verdict.kind == VERDICT_UNCLEAR};
}

Objection object_to_assumptions(Search *search, Trial *trial)
{
    if (!trials_weigh_speeds(&search->trials, trial))
        return lack_of_showing(trial);
    const Verdict *verdict = &trial->at[STAGE_WHOLE].comparison->verdict;
    return verdict->kind == VERDICT_CANNOT_TELL ? object_by_verdict(search, verdict) : none;
}

Objection object_to(Search *search, Trial *trial)
{
    if (!search_replay(search, STAGE_CONFIRM, trial))
        return lack_of_showing(trial);
    Objection objection = object_to_later_part(search, trial);
    if (objection.reason != NULL)
        return objection;
    if (!search_replay(search, STAGE_WHOLE, trial))
        return lack_of_showing(trial);
    objection = object_to_whole(search, trial);
    return objection.reason != NULL ? objection : object_to_assumptions(search, trial);
}

Objection object_to_steps(Search *search, Trial *trial)
{
    for (; trial->parent->parent != NULL; trial = trial->parent) {
        Trial *parent = trial->parent;
        if (!search_replay(search, STAGE_CONFIRM, trial))
            return lack_of_showing(trial);
        if (!search_replay(search, STAGE_CONFIRM, parent))
            return lack_of_showing(parent);
        const Showing *own = &trial->at[STAGE_CONFIRM];
        g_autoptr(GpusimComparison) step =
            compare_replicates(parent->at[STAGE_CONFIRM].replicates, own->replicates, FALSE);
        if (own->meets_requirements <= parent->at[STAGE_CONFIRM].meets_requirements &&
            !aim_surely_gains(&search->aim, step))
            return (Objection){.reason = "it does no better than with fewer of its steps"};
    }
    return none;
}
