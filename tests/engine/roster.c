/* The roster against a sorted array, with enough entries for its rings to turn. */
#include "engine/running/roster.h"

#include <criterion/criterion.h>

static void add_to_both(Roster *roster, GArray *sorted, RosterEntry entry)
{
    guint place = 0;
    while (place < sorted->len && g_array_index(sorted, RosterEntry, place).until <= entry.until)
        place++;
    g_array_insert_val(sorted, place, entry);
    roster_insert(roster, &entry);
}

static gboolean agree(Roster *roster, const GArray *sorted, gint64 time)
{
    guint by_then = 0;
    for (guint i = 0; i < sorted->len; i++) {
        if (roster_at(roster, i)->ticket != g_array_index(sorted, RosterEntry, i).ticket)
            return FALSE;
        by_then += g_array_index(sorted, RosterEntry, i).until <= time;
    }
    return roster->count == sorted->len && roster_count_by(roster, time) == by_then;
}

Test(roster, keeps_jobs_in_order_as_it_grows_and_shrinks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(RosterEntry));
    Roster *roster = g_new0(Roster, 1);
    guint32 step = 0;
    for (; step < 4000; step++) {
        if (sorted->len == 0 || g_rand_double(random) < (step < 2000 ? 0.65 : 0.35)) {
            add_to_both(roster, sorted,
                        (RosterEntry){.until = g_rand_int_range(random, 0, 300), .ticket = step});
        } else {
            guint place = g_rand_int(random) % sorted->len;
            const RosterEntry *entry = &g_array_index(sorted, RosterEntry, place);
            roster_delete(roster, entry->until, entry->ticket);
            g_array_remove_index(sorted, place);
        }
        if (!agree(roster, sorted, g_rand_int_range(random, 0, 300)))
            break;
    }
    cr_expect_eq(step, 4000, "they differ after step %u", step);
    cr_expect_gt(roster->blocks, 3);
    roster_free(roster);
}
