#include "config/listings.h"

ListingReader listing_reader_for(const char *text)
{
    static const struct {
        const char *pattern;
        ListingReader read;
    } kinds[] = {
        {"\\A(Cluster|QOS|Parent) - ", read_sacctmgr_dump},
        {"\\A(ReservationName=|No reservations in the system)", read_scontrol_reservations},
        {"\\A\\w[\\w ]*\\|", read_sacctmgr_table},
        {"\\A\\w[\\w ]*\\R-+ [- ]*(\\R|\\z)", read_sacctmgr_table},
    };
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\r\n");
    g_autofree char *head = g_strndup(text, 1 << 13);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_regex_match_simple(kinds[i].pattern, head, G_REGEX_RAW, 0))
            return kinds[i].read;
    return NULL;
}

char *listing_place(const Lines *lines)
{
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, lines_name(lines), lines_number(lines));
}
