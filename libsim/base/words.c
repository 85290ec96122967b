#include "base/words.h"

int word_index(const char *list, char separator, const char *word)
{
    gsize length = strlen(word);
    for (int index = 0;; index++) {
        const char *end = strchr(list, separator);
        gsize item_length = end != NULL ? (gsize)(end - list) : strlen(list);
        if (item_length == length && g_ascii_strncasecmp(list, word, length) == 0)
            return index;
        if (end == NULL)
            return -1;
        list = end + 1;
    }
}

int compare_naturally(const char *a, const char *b)
{
    int spelling = strcmp(a, b); /* settles n01 against n1 */
    while (*a != '\0' && *b != '\0') {
        gsize length = 1;
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            gsize other_length = strspn(b, "0123456789");
            if (length != other_length)
                return COMPARE(length, other_length);
        }
        int order = strncmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return *a != *b ? COMPARE((guchar)*a, (guchar)*b) : spelling;
}

char *with_plain_blanks(char *line)
{
    char *kept = line;
    for (const char *at = line; *at != '\0'; at++) {
        gboolean is_blank = at[0] == '\xC2' && at[1] == '\xA0';
        *kept++ = (char)(is_blank ? ' ' : *at);
        at += is_blank;
    }
    *kept = '\0';
    return line;
}
