/* Making trials from others: with one proposal more, or with one line less. */
#include "analysis/advice/trials.h"

#include <string.h>

void trial_free(gpointer data)
{
    Trial *trial = data;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        gpusim_replicates_free(trial->at[stage].replicates);
        gpusim_comparison_free(trial->at[stage].comparison);
    }
    g_clear_pointer(&trial->proposals, g_ptr_array_unref);
    g_ptr_array_unref(trial->lines);
    gpusim_cluster_free(trial->cluster);
    gpusim_policy_free(trial->own_policy);
    g_free(trial->title);
    g_free(trial->failure);
    g_free(trial);
}

/* A line of one setting is superseded by a later one with the same key. */
static gboolean is_superseded_by(const char *line, const char *later)
{
    return strchr(line, ' ') == NULL ? strncmp(line, later, strcspn(line, "=") + 1) == 0
                                     : strcmp(line, later) == 0;
}

static GPtrArray *merge_lines(const GPtrArray *earlier, const GPtrArray *later)
{
    GPtrArray *lines = g_ptr_array_new();
    for (const char *const *line = (const char *const *)earlier->pdata; *line != NULL; line++) {
        gboolean is_superseded = FALSE;
        for (guint i = 0; i < later->len; i++)
            is_superseded |= is_superseded_by(*line, later->pdata[i]);
        if (!is_superseded)
            g_ptr_array_add(lines, (gpointer)*line);
    }
    for (guint i = 0; i < later->len; i++)
        g_ptr_array_add(lines, later->pdata[i]);
    g_ptr_array_add(lines, NULL);
    return lines;
}

Trial *trials_extend(Trials *trials, Trial *parent, const Proposal *step)
{
    g_autoptr(GPtrArray) lines = merge_lines(parent->lines, step->lines);
    g_autofree char *key = g_strjoinv(";", (char **)lines->pdata);
    Trial *trial = g_hash_table_lookup(trials->by_lines, key);
    if (trial != NULL)
        return trial;
    trial = g_new(Trial, 1);
    *trial = (Trial){.parent = parent, .step = step, .lines = g_steal_pointer(&lines)};
    trial->title =
        parent->title != NULL ? g_strconcat(parent->title, "; ", step->title, NULL) : g_strdup(step->title);
    if (step->policy != NULL)
        trial->own_policy = gpusim_policy_load(step->policy, NULL);
    g_ptr_array_add(trials->all, trial);
    g_hash_table_insert(trials->by_lines, g_steal_pointer(&key), trial);
    return trial;
}

/* NULL if only prerequisites are left. */
static const Proposal *step_without(Trials *trials, const Proposal *step, const char *line)
{
    Proposal *rest = g_new(Proposal, 1);
    *rest = *step;
    rest->title = g_strdup(step->title);
    rest->lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(trials->shortened, rest);
    gboolean has_effect = FALSE;
    for (guint i = 0; i < step->lines->len; i++)
        if (!is_superseded_by(step->lines->pdata[i], line)) {
            add_line(rest, "%s", (const char *)step->lines->pdata[i]);
            has_effect |= !is_prerequisite(step->lines->pdata[i]);
        }
    return has_effect ? rest : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each step */
Trial *trials_without(Trials *trials, const Trial *trial, const char *line)
{
    if (trial->parent == NULL)
        return trials->today;
    Trial *parent = trials_without(trials, trial->parent, line);
    const Proposal *step = step_without(trials, trial->step, line);
    return step != NULL ? trials_extend(trials, parent, step) : parent;
}

guint count_steps(const Trial *trial)
{
    guint count = 0;
    for (; trial->parent != NULL; trial = trial->parent)
        count++;
    return count;
}

guint trials_count_tried(const Trials *trials)
{
    guint count = 0;
    for (guint i = 0; i < trials->all->len; i++) {
        const Trial *trial = trials->all->pdata[i];
        count += trial->was_candidate &&
                 (trial->at[STAGE_SEARCH].comparison != NULL || trial->at[STAGE_GLANCE].comparison != NULL);
    }
    return count;
}
