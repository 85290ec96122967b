#include "base/hostlist.h"

#include "base/diagnostics.h"
#include "base/quantity.h"

#include <string.h>

enum {
    LONGEST_NAME = 255
};

typedef struct {
    const char *list;
    GPtrArray *hosts;
    GString *name; /* the part that is settled so far */
    GError **error;
} Expansion;

static gboolean malformed(Expansion *expansion, const char *cause)
{
    return fail(expansion->error, "the host list %.80s %s", expansion->list, cause);
}

static gboolean expand_item(Expansion *expansion, const char *at, const char *end);

/* Expands the ranges that begin at `at`, each followed by what comes after the bracket at `close`. */
/* NOLINTNEXTLINE(misc-no-recursion): each level lengthens a name of at most LONGEST_NAME */
static gboolean expand_ranges(Expansion *expansion, const char *at, const char *close, const char *end)
{
    gsize stem = expansion->name->len;
    do {
        gint64 low = 0;
        int width = scan_digits(&at, &low);
        gint64 high = low;
        if (width == 0 || (*at == '-' && (at++, scan_digits(&at, &high) == 0)) || (*at != ',' && at != close))
            return malformed(expansion, "has a range that is not numbers such as [01-04,7]");
        if (high < low)
            return malformed(expansion, "has a range that runs backwards");
        for (gint64 number = low; number <= high; number++) {
            g_string_append_printf(expansion->name, "%0*" G_GINT64_FORMAT, width, number);
            if (!expand_item(expansion, close + 1, end))
                return FALSE;
            g_string_truncate(expansion->name, stem);
        }
    } while (at++ != close);
    return TRUE;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level lengthens a name of at most LONGEST_NAME */
static gboolean expand_item(Expansion *expansion, const char *at, const char *end)
{
    gsize plain = MIN(strcspn(at, "[]"), (gsize)(end - at));
    g_string_append_len(expansion->name, at, (gssize)plain);
    at += plain;
    if (expansion->name->len > LONGEST_NAME)
        return malformed(expansion, "has a name of more than 255 characters");
    if (at == end) {
        if (expansion->hosts->len == MAX_HOSTS)
            return malformed(expansion, "has more than 262144 names");
        g_ptr_array_add(expansion->hosts, g_strdup(expansion->name->str));
        return TRUE;
    }
    if (*at == ']')
        return malformed(expansion, "has no opening bracket");
    const char *close = memchr(at, ']', (gsize)(end - at));
    if (close == NULL)
        return malformed(expansion, "has no closing bracket");
    return expand_ranges(expansion, at + 1, close, end);
}

GPtrArray *hostlist_expand(const char *list, GError **error)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) name = g_string_new(NULL);
    Expansion expansion = {list, hosts, name, error};

    for (const char *at = list + strspn(list, ", "); *at != '\0'; at += strspn(at, ", ")) {
        const char *end = at;
        for (gboolean inside = FALSE; *end != '\0' && (inside || (*end != ',' && *end != ' ')); end++)
            inside = *end == '[' || (inside && *end != ']');
        g_string_truncate(name, 0);
        if (!expand_item(&expansion, at, end))
            return NULL;
        at = end;
    }
    return g_steal_pointer(&hosts);
}

/* The length of a name without the number at its end. */
static gsize stem_length(const char *name)
{
    gsize length = strlen(name);
    gsize stem = length;
    while (stem > 0 && length - stem < 9 && is_digit(name[stem - 1]))
        stem--;
    return stem;
}

static gboolean same_stem(const char *a, const char *b, gsize stem)
{
    return stem_length(b) == stem && a[stem] != '\0' && strncmp(a, b, stem) == 0 && b[stem] != '\0';
}

/* Whether `next` is `step` more than `first`, and written as a range from `first` would write it. */
static gboolean continues_range(const char *first, const char *next, gsize step)
{
    gboolean padded = *next == '0';
    gint64 low = 0;
    gint64 number = 0;
    int width = scan_digits(&first, &low);
    int next_width = scan_digits(&next, &number);
    return number == low + (gint64)step && (next_width == width || (next_width > width && !padded));
}

static void append_ranges(GString *out, const char *const *names, gsize count, gsize stem)
{
    for (gsize first = 0, end = 1; first < count; first = end++) {
        while (end < count && continues_range(names[first] + stem, names[end] + stem, end - first))
            end++;
        g_string_append_c(out, first == 0 ? '[' : ',');
        g_string_append(out, names[first] + stem);
        if (end - first > 1)
            g_string_append(g_string_append_c(out, '-'), names[end - 1] + stem);
    }
    g_string_append_c(out, ']');
}

void hostlist_append(GString *out, const char *const *names, gsize count)
{
    for (gsize first = 0, end = 1; first < count; first = end++) {
        gsize stem = stem_length(names[first]);
        while (end < count && same_stem(names[first], names[end], stem))
            end++;
        if (first > 0)
            g_string_append_c(out, ',');
        if (end - first == 1)
            g_string_append(out, names[first]);
        else
            append_ranges(g_string_append_len(out, names[first], (gssize)stem), names + first, end - first,
                          stem);
    }
}
