/* The expected times are those of `date -u -d TEXT +%s`. */
#include "base/timestamp.h"

#include "tests/support/files.h"

enum {
    MARCH_14_AT_8 = 1741939200 /* 2025-03-14T08:00:00Z */
};

/* -1 if it is bad, and -2 if it is ambiguous. */
static gint64 time_in(const char *text, const char *zone, const char *order)
{
    g_auto(Calendar) calendar = {0};
    gint64 time = 0;
    cr_assert(calendar_init(&calendar, zone, order, NULL));
    TimestampResult result = parse_timestamp(&calendar, text, &time);
    return result == TIMESTAMP_OK ? time : result == TIMESTAMP_BAD ? -1 : -2;
}

Test(timestamp, the_usual_spellings_give_one_time)
{
    const char *const texts[] = {"2025-03-14T08:00:00",
                                 "2025-03-14 08:00",
                                 "2025/03/14 08:00:00.250",
                                 "14.03.2025 08:00",
                                 "3/14/2025 8:00 AM",
                                 "14-Mar-25 08:00",
                                 "Fri, 14 Mar 2025 08:00:00 GMT",
                                 "2025-03-14T09:30:00+01:30",
                                 "2025-03-14T03:00:00-0500",
                                 "Fri Mar 14 08:00:00 2025",
                                 "Fri Mar 14 08:00:00 UTC 2025",
                                 "20250314T080000Z",
                                 "20250314080000",
                                 "14/Mar/2025:09:00:00 +0100",
                                 "14.3.2025 8.00",
                                 "March 14th, 2025 at 8:00\u202fa.m.",
                                 "2025年3月14日 08:00",
                                 "2025-03-14 09:00:00 +0100 CET",
                                 "1741939200",
                                 "1741939200.9"};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_eq(time_in(texts[i], NULL, NULL), MARCH_14_AT_8, "%s", texts[i]);
}

Test(timestamp, twelve_am_is_midnight)
{
    cr_assert_eq(time_in("2025-03-14 12:00 AM", NULL, NULL), MARCH_14_AT_8 - 8 * 3600);
    cr_assert_eq(time_in("2025-03-14 12:00 PM", NULL, NULL), MARCH_14_AT_8 + 4 * 3600);
}

Test(timestamp, impossible_dates_and_milliseconds_are_refused)
{
    const char *const texts[] = {"2025-02-29",
                                 "2025-13-01",
                                 "2025-03-14T25:00",
                                 "08:00:00",
                                 "1741939200000",
                                 "2025-03-14 09:00 CET",
                                 "-1",
                                 ""};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_eq(time_in(texts[i], NULL, NULL), -1, "%s", texts[i]);
}

Test(timestamp, day_and_month_are_never_guessed)
{
    cr_assert_eq(time_in("01/02/2025", NULL, NULL), -2);
    cr_assert_eq(time_in("01/02/2025", NULL, "dmy"), 1738368000);
    cr_assert_eq(time_in("01/02/2025", NULL, "mdy"), 1735776000);
    cr_assert_eq(time_in("25-02-01", NULL, NULL), -2);
    cr_assert_eq(time_in("25-02-01", NULL, "ymd"), 1738368000);
    cr_assert_eq(time_in("01-02-25", NULL, "dmy"), 1738368000);
    cr_assert_eq(time_in("03-14-25 08:00", NULL, NULL), MARCH_14_AT_8);
}

Test(timestamp, a_zone_applies_only_to_times_that_name_none)
{
    cr_assert_eq(time_in("2025-03-14T09:00:00", "+01:00", NULL), MARCH_14_AT_8);
    cr_assert_eq(time_in("2025-03-14T08:00:00Z", "+01:00", NULL), MARCH_14_AT_8);
    cr_assert_eq(time_in("1741939200", "+01:00", NULL), MARCH_14_AT_8);
}

Test(timestamp, a_zone_follows_summer_time)
{
    const char *central_europe = "CET-1CEST,M3.5.0,M10.5.0/3"; /* needs no zone database */
    cr_assert_eq(time_in("2025-03-14T09:00:00", central_europe, NULL), MARCH_14_AT_8);
    cr_assert_eq(time_in("2025-07-01T02:00:00", central_europe, NULL), 1751328000);
}

Test(timestamp, unknown_and_misleading_zones_are_refused)
{
    const char *const zones[] = {"Europe/Olso", "GMT+1", "UTC+1"};
    for (gsize i = 0; i < G_N_ELEMENTS(zones); i++) {
        g_auto(Calendar) calendar = {0};
        g_autoptr(GError) error = NULL;
        cr_assert_not(calendar_init(&calendar, zones[i], NULL, &error), "%s", zones[i]);
        assert_contains(error->message, zones[i]);
    }
}

Test(timestamp, a_stated_order_holds_for_dates_with_points)
{
    cr_assert_eq(time_in("01.02.2025", NULL, NULL), 1738368000);
    cr_assert_eq(time_in("01.02.2025", NULL, "mdy"), 1735776000);
    cr_assert_eq(time_in("03.14.2025 08:00", NULL, "mdy"), MARCH_14_AT_8);
    cr_assert_eq(time_in("14.03.2025 08:00", NULL, "mdy"), -1);
}
