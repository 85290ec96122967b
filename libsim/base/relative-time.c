#include "base/relative-time.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

gboolean parse_time_from_now(const char *text, gint64 *seconds)
{
    static const gint64 units_s[] = {1, MINUTE_S, HOUR_S, DAY_S, (gint64)7 * DAY_S};
    static const char initials[] = "smhdw";
    gint64 count = 0;
    *seconds = 0;
    if (!starts_with_word(text, "now+"))
        return same_word(text, "now");
    text += strlen("now+");
    scan_digits(&text, &count);
    const char *unit = *text != '\0' ? strchr(initials, g_ascii_tolower(*text)) : initials;
    if (unit != NULL)
        *seconds = MIN(MIN(count, MAX_DURATION_S) * units_s[unit - initials], MAX_DURATION_S);
    return unit != NULL;
}

static const struct {
    const char *name;
    int hour;
} named_hours[] = {{"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16}};

/* The seconds since midnight, or -1. */
static int read_clock(const char *text)
{
    for (gsize i = 0; i < G_N_ELEMENTS(named_hours); i++)
        if (same_word(text, named_hours[i].name))
            return named_hours[i].hour * HOUR_S;
    if (!g_regex_match_simple("^([01]?\\d|2[0-3])(:[0-5]\\d){1,2}[ _]?([ap]m)?$", text,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return -1;
    char *rest = NULL;
    long hour = strtol(text, &rest, 10);
    long minute = strtol(rest + 1, &rest, 10);
    long second = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
    if (*rest != '\0' && hour <= 12)
        hour = hour % 12 + (strpbrk(rest, "pP") != NULL ? 12 : 0);
    return (int)(hour * HOUR_S + minute * MINUTE_S + second);
}

/* The time on the zone's clocks, so many days after the day of `now`. GPUSIM_NO_TIME beyond the year 9999. */
static gint64 time_on_day(GTimeZone *zone, gint64 now, int days, int clock_s)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(now);
    g_autoptr(GDateTime) local = utc != NULL ? g_date_time_to_timezone(utc, zone) : NULL;
    g_autoptr(GDateTime) day = local != NULL ? g_date_time_add_days(local, days) : NULL;
    g_autoptr(GDateTime) time =
        day != NULL ? g_date_time_new(zone, g_date_time_get_year(day), g_date_time_get_month(day),
                                      g_date_time_get_day_of_month(day), clock_s / HOUR_S,
                                      clock_s % HOUR_S / MINUTE_S, clock_s % MINUTE_S)
                    : NULL;
    return time != NULL ? g_date_time_to_unix(time) : GPUSIM_NO_TIME;
}

gboolean parse_time_of_day(const char *text, GTimeZone *zone, gint64 now, gint64 *time)
{
    gboolean is_tomorrow = starts_with_word(text, "tomorrow");
    gboolean has_day = is_tomorrow || starts_with_word(text, "today");
    const char *clock = has_day ? text + strlen(is_tomorrow ? "tomorrow" : "today") : text;
    int clock_s = has_day && *clock == '\0' ? 0 : read_clock(clock + strspn(clock, " _-T"));
    if (clock_s < 0)
        return FALSE;
    g_autoptr(GTimeZone) own = zone != NULL ? g_time_zone_ref(zone) : g_time_zone_new_utc();
    gint64 found = time_on_day(own, now, is_tomorrow, clock_s);
    if (!has_day && found <= now)
        found = time_on_day(own, now, 1, clock_s);
    if (found != GPUSIM_NO_TIME)
        *time = found;
    return found != GPUSIM_NO_TIME;
}
