#include "base/gpu-speeds.h"

#include "base/quantity.h"
#include "base/words.h"

/* Braces and quotes are there if a program has written a dictionary into a cell. */
static const char between_pairs[] = ",;| \t{}'\"";

gboolean parse_speed(const char *text, double *speed)
{
    if (!scan_number(&text, speed))
        return FALSE;
    text += strspn(text, " ");
    *speed /= *text == '%' ? 100 : 1;
    return *text == '\0' || is_one_of(text, "%|x");
}

gboolean parse_gpu_speeds(const char *text, void (*each)(const char *type, double speed, gpointer data),
                          gpointer data)
{
    const char *at = text + strspn(text, between_pairs);
    do {
        g_autofree char *type = g_strndup(at, strcspn(at, ":=,;| \t'\""));
        at += strlen(type);
        at += strspn(at, " '\"");
        if (*type == '\0' || (*at != ':' && *at != '='))
            return FALSE;
        at += 1 + strspn(at + 1, " ");
        g_autofree char *figure = g_strndup(at, strcspn(at, between_pairs));
        double speed = 0;
        if (!parse_speed(figure, &speed) || !is_gpu_speed(speed))
            return FALSE;
        if (each != NULL)
            each(type, speed, data);
        at += strlen(figure);
        at += strspn(at, between_pairs);
    } while (*at != '\0');
    return TRUE;
}
