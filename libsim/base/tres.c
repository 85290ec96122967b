#include "base/tres.h"

#include "base/quantity.h"
#include "base/words.h"

/* Ends the text at its first `separator` and returns what follows, or NULL. */
static char *cut(char *text, char separator)
{
    char *found = strchr(text, separator);
    if (found == NULL)
        return NULL;
    *found = '\0';
    return found + 1;
}

static char *after_gres_prefix(char *item)
{
    return item + (starts_with_word(item, "gres/") || starts_with_word(item, "gres:") ? strlen("gres/") : 0);
}

/* A count that may be a size, as in gpumem:32G. Only whether it is zero matters if it is that large. */
static gboolean parse_amount(const char *text, gint64 *count)
{
    gint64 mb = 0;
    if (parse_count(text, count))
        return TRUE;
    *count = MAX_COUNT;
    return text[strspn(text, "0123456789.")] != '\0' && parse_size(text, &mb);
}

static gboolean parse_tres_item(char *item, Resource *resource)
{
    const char *value = cut(item, '=');
    if (value == NULL)
        return FALSE;
    char *name = after_gres_prefix(item);
    const char *type = cut(name, ':');
    *resource = (Resource){name, type != NULL ? type : "", 0, name != item};

    if (same_word(name, "mem"))
        return parse_size(value, &resource->count);
    if (is_one_of(name, "cpu|node|gpu"))
        return parse_count(value, &resource->count);
    if (!parse_amount(value, &resource->count))
        resource->count = MAX_COUNT; /* energy, billing and the like can be larger than any count */
    return is_digit(*value);
}

static gboolean parse_gres_item(char *item, Resource *resource)
{
    g_strdelimit(item, "=", ':');
    char *name = after_gres_prefix(item);
    *resource = (Resource){name, "", 1, TRUE};
    for (char *part = cut(name, ':'), *next = NULL; part != NULL; part = next) {
        next = cut(part, ':');
        gint64 count = 0;
        if (next == NULL && parse_amount(part, &count))
            resource->count = count;
        else if (same_word(part, "no_consume"))
            continue;
        else if (*resource->type == '\0' && *part != '\0' && *part != '-')
            resource->type = part;
        else
            return FALSE;
    }
    return *name != '\0';
}

static GArray *parse_list(char *text, gboolean (*parse_item)(char *, Resource *))
{
    g_autoptr(GArray) resources = g_array_new(FALSE, FALSE, sizeof(Resource));
    for (char *item = text, *next = NULL; item != NULL; item = next) {
        next = cut(item, ',');
        Resource resource;
        if (*g_strstrip(item) == '\0')
            continue;
        if (!parse_item(item, &resource))
            return NULL;
        g_array_append_val(resources, resource);
    }
    return g_steal_pointer(&resources);
}

GArray *tres_parse(char *text)
{
    return parse_list(text, parse_tres_item);
}

GArray *gres_parse(char *text)
{
    /* Remarks in parentheses, such as (S:0-1) and (null), say nothing about amounts. */
    char *kept = text;
    gboolean inside = FALSE;
    for (const char *at = text; *at != '\0'; at++) {
        if (!inside && *at != '(')
            *kept++ = *at;
        inside = *at == '(' || (inside && *at != ')');
    }
    *kept = '\0';
    return parse_list(text, parse_gres_item);
}
