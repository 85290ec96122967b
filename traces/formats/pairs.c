#include "traces/formats/pairs.h"

#include <string.h>

/* The length of the key that the text begins with, or 0. */
static gsize key_length(const char *text)
{
    gsize length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] != '\0' && strchr("_./:-", text[length]) != NULL))
        length++;
    return g_ascii_isalpha(*text) && text[length] == '=' ? length : 0;
}

/* The first key after a blank, or the end of the text. */
static char *find_key(char *text)
{
    for (text += strcspn(text, " \t"); *text != '\0'; text += strcspn(text, " \t")) {
        text += strspn(text, " \t");
        if (key_length(text) > 0)
            break;
    }
    return text;
}

gboolean next_pair(char **rest, Pair *pair)
{
    pair->key = key_length(*rest) > 0 ? *rest : find_key(*rest);
    if (*pair->key == '\0')
        return FALSE;
    pair->value = pair->key + key_length(pair->key);
    *pair->value++ = '\0';

    char *close = *pair->value == '"' ? strchr(pair->value + 1, '"') : NULL;
    *rest = find_key(close != NULL ? close : pair->value);
    char *end = close != NULL ? close : *rest;
    pair->value += close != NULL;
    while (close == NULL && end > pair->value && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return TRUE;
}
