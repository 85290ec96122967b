#include "config/draft/periods.h"

#include "base/words.h"
#include "model/accounting.h"

static gboolean is_date(const Item *item)
{
    return is_one_of(item->key->name, "StartTime|EndTime|Duration");
}

static gboolean may_have_dates(const Key *key)
{
    static const gboolean kinds[LIMIT_KIND_COUNT] = {
        [LIMIT_GROUP_JOBS] = TRUE,
        [LIMIT_ACCOUNT_JOBS] = TRUE,
        [LIMIT_USER_JOBS] = TRUE,
        [LIMIT_GROUP_TRES] = TRUE,
        [LIMIT_ACCOUNT_TRES] = TRUE,
        [LIMIT_USER_TRES] = TRUE,
        [LIMIT_JOB_TRES] = TRUE,
        [LIMIT_GROUP_TRES_RUN_MINUTES] = TRUE,
        [LIMIT_ACCOUNT_TRES_RUN_MINUTES] = TRUE,
        [LIMIT_USER_TRES_RUN_MINUTES] = TRUE,
    };
    return key->measure != MEASURE_NONE && kinds[key->code];
}

/* NULL if the line has none. */
static Entry *take_dates(Entry *line)
{
    Entry *period = NULL;
    for (guint i = 0; i < line->items->len;) {
        const Item *item = &g_array_index(line->items, Item, i);
        if (!is_date(item)) {
            i++;
            continue;
        }
        period = period != NULL ? period : draft_new_entry(line->draft, line->scope, NULL, line->origin);
        g_array_append_vals(period->items, item, 1);
        g_array_remove_index(line->items, i);
    }
    return period;
}

gboolean date_limits(Entry *line, GError **error)
{
    const Entry *period = take_dates(line);
    guint limits = 0;
    for (guint i = 0; period != NULL && i < line->items->len; i++) {
        Item *item = &g_array_index(line->items, Item, i);
        if (is_one_of(item->key->name, "Account|User|Partition"))
            continue;
        if (!may_have_dates(item->key))
            return fail(
                error,
                "%s: %s cannot have dates, as limits on running jobs and their TRES can; give it a line "
                "of its own",
                item->origin.place, item->key->name);
        item->period = period;
        limits++;
    }
    return period == NULL || limits > 0 ||
           fail(error, "%s: the dates need a limit on the same line, such as GrpJobs=8", line->origin.place);
}
