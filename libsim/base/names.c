#include "base/names.h"

struct Names {
    GStringChunk *storage;
    GHashTable *by_text;
    GPtrArray *texts;
    const Names *base; /* or NULL */
};

Names *names_new(void)
{
    Names *names = g_new0(Names, 1);
    names->storage = g_string_chunk_new(1 << 14);
    names->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    names->texts = g_ptr_array_new();
    g_ptr_array_add(names->texts, "");
    return names;
}

Names *names_new_over(const Names *base)
{
    Names *names = names_new();
    names->base = base;
    for (Name name = 1; name < names_count(base); name++)
        g_ptr_array_add(names->texts, g_ptr_array_index(base->texts, name));
    return names;
}

Names *names_copy(const Names *names)
{
    Names *copy = names_new_over(names->base != NULL ? names->base : names);
    for (Name name = names_count(copy); name < names_count(names); name++)
        names_intern(copy, names_text(names, name));
    return copy;
}

void names_free(Names *names)
{
    g_string_chunk_free(names->storage);
    g_hash_table_unref(names->by_text);
    g_ptr_array_unref(names->texts);
    g_free(names);
}

Name names_find(const Names *names, const char *text)
{
    Name name = 0;
    for (; names != NULL && name == 0; names = names->base)
        name = GPOINTER_TO_UINT(g_hash_table_lookup(names->by_text, text));
    return name;
}

Name names_intern(Names *names, const char *text)
{
    if (*text == '\0')
        return 0;
    Name name = names_find(names, text);
    if (name != 0)
        return name;

    name = names->texts->len;
    char *copy = g_string_chunk_insert(names->storage, text);
    g_hash_table_insert(names->by_text, copy, GUINT_TO_POINTER(name));
    if (!g_utf8_validate(copy, -1, NULL)) {
        g_autofree char *valid = g_utf8_make_valid(copy, -1);
        copy = g_string_chunk_insert(names->storage, valid);
    }
    g_ptr_array_add(names->texts, copy);
    return name;
}

const char *names_text(const Names *names, Name name)
{
    return g_ptr_array_index(names->texts, name);
}

guint names_count(const Names *names)
{
    return names->texts->len;
}
