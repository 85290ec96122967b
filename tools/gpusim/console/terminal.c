#include "console/terminal.h"

#include "console/anonymize.h"

#include <string.h>
#include <unistd.h>

enum {
    FIRST_DRAW_US = 500000,
    REDRAW_US = 100000,
    LOG_EVERY_US = 5000000,
    BAR_WIDTH = 30
};

gboolean is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

gboolean wants_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return is_terminal(stream) && (no_colour == NULL || *no_colour == '\0');
}

char *printable(const char *text)
{
    g_autofree char *shown = anonymized(text);
    g_autofree char *valid = g_utf8_make_valid(shown, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at))
        g_string_append_unichar(safe, gpusim_control_length(at) > 0 ? ' ' : g_utf8_get_char(at));
    return g_string_free(safe, FALSE);
}

char *quote_for_shell(const char *word)
{
    g_autofree char *visible = printable(word);
    if (*word != '\0' && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@%")] == '\0')
        return g_strdup(word);
    if (strcmp(visible, word) == 0)
        return g_shell_quote(word);
    GString *quoted = g_string_new("$'");
    for (const char *at = word; *at != '\0'; at++)
        g_string_append_printf(quoted, g_ascii_isprint(*at) && strchr("'\\", *at) == NULL ? "%c" : "\\%03o",
                               (guchar)*at);
    return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}

static void say(const char *kind, const char *colour, const char *message)
{
    g_autofree char *safe = printable(message);
    gboolean coloured = wants_colour(stderr);
    (void)fprintf(stderr, "%s%s:%s %s\n", coloured ? colour : "", kind, coloured ? "\033[0m" : "", safe);
}

void say_error(const char *message)
{
    say("gpusim", "\033[1;31m", message);
}

void say_warning(const char *message)
{
    say("warning", "\033[33m", message);
}

void say_that(const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    say(kind, "\033[33m", message);
}

void say_warnings(const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        say_warning(g_ptr_array_index(warnings, i));
}

void progress_bar_update(double done, gpointer bar)
{
    ProgressBar *own = bar;
    gint64 now = g_get_monotonic_time();
    if (own->next_draw == 0)
        own->next_draw = is_terminal(stderr) || own->logs ? now + FIRST_DRAW_US : G_MAXINT64;
    if (now < own->next_draw)
        return;
    if (!is_terminal(stderr)) {
        own->next_draw = now + LOG_EVERY_US;
        (void)fprintf(stderr, "%s: %.0f%%\n", own->label, 100 * CLAMP(done, 0, 1));
        return;
    }
    own->next_draw = now + REDRAW_US;
    own->shown = TRUE;

    /* Where the amount of work is unknown, a mark moves along to show that it goes on. */
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = (done < 0 ? i == now / REDRAW_US % BAR_WIDTH : i < done * BAR_WIDTH) ? '#' : '.';
    (void)fprintf(stderr, "\r%s [%s]", own->label, cells);
    if (done >= 0)
        (void)fprintf(stderr, " %3.0f%%", 100 * MIN(done, 1));
}

void progress_bar_clear(ProgressBar *bar)
{
    if (bar->shown)
        (void)fputs("\r\033[K", stderr);
    bar->shown = FALSE;
}
