/* The statements of Maui's users, groups, accounts and classes. */
#include "config/writing/statements.h"

static void put_credential(Statement *statement, const Credential *credential)
{
    put_number(statement, "PRIORITY", credential->priority, 0);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *target = g_strconcat(g_ascii_formatd(number, sizeof number, "%.15g", credential->target),
                                          credential->bound > 0   ? "+"
                                          : credential->bound < 0 ? "-"
                                                                  : "",
                                          NULL);
    put_text(statement, "FSTARGET", target, "0");
    for (int kind = 0; kind < THROTTLE_KINDS; kind++) {
        Ceiling throttle = credential->throttles[kind];
        g_autofree char *both =
            g_strdup_printf("%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, throttle.soft, throttle.hard);
        if (throttle.soft == throttle.hard)
            put_count(statement, throttle_keys[kind], throttle.hard, 0);
        else
            put_text(statement, throttle_keys[kind], both, NULL);
    }
}

void state_credentials(const GpusimCluster *cluster, GPtrArray *statements)
{
    for (guint i = 0; cluster->maui != NULL && i < cluster->maui->credentials->len; i++) {
        const Credential *credential = cluster->maui->credentials->pdata[i];
        put_credential(statement_add(statements, SCOPE_CREDENTIAL, credential->name), credential);
    }
}
