#include "engine/accounts/decay.h"

#include "base/duration.h"
#include "base/timestamp.h"

gint64 last_reset(UsageReset reset, gint64 time)
{
    gint64 day = time / DAY_S;
    if (reset == RESET_NEVER || time < 0)
        return G_MININT64;
    if (reset <= RESET_WEEKLY)
        return (reset == RESET_DAILY ? day : day - (day + 4) % 7) * DAY_S;
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    if (date == NULL)
        return G_MININT64;
    int months = reset == RESET_MONTHLY ? 1 : reset == RESET_QUARTERLY ? 3 : 12;
    g_autoptr(GDateTime) first = g_date_time_new_utc(
        g_date_time_get_year(date), (g_date_time_get_month(date) - 1) / months * months + 1, 1, 0, 0, 0);
    return g_date_time_to_unix(first);
}

gint64 next_reset(UsageReset reset, gint64 time)
{
    static const gint64 most_days[] = {[RESET_DAILY] = 1,
                                       [RESET_WEEKLY] = 7,
                                       [RESET_MONTHLY] = 31,
                                       [RESET_QUARTERLY] = 92,
                                       [RESET_YEARLY] = 366};
    gint64 last = last_reset(reset, MAX(0, time));
    gint64 next = last != G_MININT64 ? last_reset(reset, last + most_days[reset] * DAY_S) : NEVER;
    return next > time ? next : NEVER;
}
