#include "config/writing/statements.h"

#include "base/duration.h"

#include <string.h>

static void statement_free(gpointer data)
{
    Statement *statement = data;
    g_free(statement->name);
    g_ptr_array_unref(statement->words);
    g_free(statement);
}

GPtrArray *statements_new(void)
{
    return g_ptr_array_new_with_free_func(statement_free);
}

Statement *statement_add(GPtrArray *statements, Scope scope, const char *name)
{
    Statement *statement = g_new0(Statement, 1);
    statement->scope = scope;
    statement->name = g_utf8_make_valid(name, -1);
    statement->words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(statements, statement);
    return statement;
}

void put_text(Statement *statement, const char *key, const char *value, const char *usual)
{
    if (g_strcmp0(value, usual) == 0)
        return;
    g_ptr_array_add(statement->words, g_strdup(key));
    g_ptr_array_add(statement->words, g_utf8_make_valid(value, -1));
}

void put_count(Statement *statement, const char *key, gint64 value, gint64 usual)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    if (value != usual)
        put_text(statement, key, text, NULL);
}

/* With as many digits as it takes to read the same number back. */
static const char *spell_number(char *buffer, double value)
{
    g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
    return g_ascii_strtod(buffer, NULL) == value ? buffer
                                                 : g_ascii_dtostr(buffer, G_ASCII_DTOSTR_BUF_SIZE, value);
}

void put_number(Statement *statement, const char *key, double value, double usual)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    if (value != usual)
        put_text(statement, key, spell_number(buffer, value), NULL);
}

void put_duration(Statement *statement, const char *key, gint64 seconds, gint64 usual)
{
    g_autofree char *text = seconds != usual ? format_slurm_duration(seconds) : NULL;
    put_text(statement, key, text, NULL);
}

void put_nodes(Statement *statement, const GpusimCluster *cluster, const Bitset *nodes)
{
    g_autoptr(GString) list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    put_text(statement, "Nodes", list->str, NULL);
}

void put_words(Statement *statement, const char *key, Scope scope, guint codes)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const Key *word = NULL;
    for (guint i = 0; codes != 0 && (word = key_at(i)) != NULL; i++)
        if ((word->scopes & scope) && word->code != 0 && (word->code & ~codes) == 0) {
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", word->name);
            codes &= ~word->code;
        }
    put_text(statement, key, list->str, "");
}

void append_tres(GString *list, const char *tres, double amount)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(list, "%s%s=%s", list->len > 0 ? "," : "", tres, spell_number(buffer, amount));
}
