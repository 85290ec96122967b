/* Points in time: dates in their usual spellings, or seconds. */
#pragma once

#include <gpusim/core.h>

/* The latest time that can be written: the end of the year 9999. */
#define MAX_TIME G_GINT64_CONSTANT(253402300799)

/* Later than any time. */
#define NEVER G_MAXINT64

/* How to read 01/02/2025. */
typedef enum {
    DATE_ORDER_UNKNOWN,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDER_YMD, /* for 25-02-01 */
} DateOrder;

typedef enum {
    DOUBT_ORDER,
    DOUBT_POINT_ORDER,
    DOUBT_YEAR,
} DateDoubt;

/* Zeroed, it reads UTC and knows no order. */
typedef struct {
    GTimeZone *zone;
    DateOrder order;
    DateOrder point_order; /* of 01.02.2025, which has the day first while this is unknown */
    gboolean looks_ahead;  /* ... unless this is set, by a reader that can look at its other dates */
    DateDoubt doubt;       /* about the last ambiguous date */
    gboolean sought_year;  /* the reader has looked for where the year of 25/03/14 stands */
    gboolean guesses_year; /* ... in vain, so it is taken to be last */
    gint64 guessed_year, guessed_day; /* of the first date that was read so */
    gboolean has_compact_dates;       /* 20250301 is a date, and there are no bare seconds */
    gboolean saw_absolute_time;       /* one with a zone, or in seconds */
    gboolean saw_date;                /* as opposed to bare seconds */
    gboolean saw_fraction;            /* in bare seconds */
    /* The last day and the last quarter of an hour looked up, since rows come in runs of them. */
    gint64 day_key, day;
    char iso_date[sizeof "2025-03-01T"];
    gint64 iso_day;
    gint64 quarter_key, offset_s;
} Calendar;

typedef enum {
    TIMESTAMP_OK,
    TIMESTAMP_BAD,
    TIMESTAMP_AMBIGUOUS, /* good, but day and month could be either way round */
} TimestampResult;

/* `zone` and `order` ("dmy", "mdy" or "ymd") may be NULL. */
gboolean calendar_init(Calendar *calendar, const char *zone, const char *order, GError **error);

/* Reads later times in a zone that is known to exist; NULL is UTC. */
void calendar_set_zone(Calendar *calendar, const char *zone);
void calendar_clear(Calendar *calendar);

TimestampResult parse_timestamp(Calendar *calendar, const char *text, gint64 *time);

/* The order shown by the first date in the text that can be read only one way. */
DateOrder find_date_order(const char *text, gsize length);

/* The same, of dates written with points. */
DateOrder find_point_order(const char *text, gsize length);

/* The same, of dates with a year of two digits, which is at the end that changes less from date to date. */
DateOrder find_year_order(const char *text, gsize length);

/* Whether the text is like 20250301 or 2025030108, which could also be seconds. */
gboolean is_compact_date(const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calendar, calendar_clear)
