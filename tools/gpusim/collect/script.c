#include "collect/script.h"

#include "collect/directives.h"
#include "collect/fields.h"
#include "collect/listings.h"
#include "collect/pieces.h"
#include "collect/slurm.h"
#include "collect/usage.h"
#include "command.h"

#include <stdio.h>

/* The jobs get their name last, so that a script that stopped leaves nothing that could be replayed. */
#define DRAFT_FILE "." JOBS_FILE
#define ERRORS_FILE ".errors"

/* It runs in a subshell, so that pasting it changes nothing in the user's own shell. */
gboolean script_print(const char *folder, const char *asked, const Order *order, GError **error)
{
    if (order->anonymize)
        return usage_error(error,
                           "--print shows commands whose output has the real names; leave out --anonymize");
    for (const char *at = folder; *at != '\0'; at++)
        if (gpusim_control_length(at) > 0)
            return usage_error(error, "%s: the folder's name has a control character; name another", folder);
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *files = listings_name_files();
    g_autofree char *state = folder_state(asked, order, FALSE);
    g_autofree char *quoted_state = g_shell_quote(g_strchomp(state));
    printf("(\nset -e\numask 077\nmkdir -p -- %s\nCDPATH='' cd -- %s\n", quoted, quoted);
    printf("files='%s " DIRECTIVES_FILE " " USAGE_FILE " " STATE_FILE " " DRAFT_FILE " " ERRORS_FILE "'\n"
           "for file in $files; do : > \"$file\"; chmod go-rwx \"$file\"; done\n"
           "printf '%%s\\n' %s > " STATE_FILE "\n"
           "exec 3>&2 2>" ERRORS_FILE "\n"
           "trap 'cat " ERRORS_FILE " >&3; rm -f " ERRORS_FILE " " DRAFT_FILE "' EXIT\n",
           files, quoted_state);
    slurm_print_environment(order->timeout_s);
    pieces_print(order);
    printf("has() { grep -Eiq \"$1\" " CONFIG_FILE "; }\n"
           "offered=$(ask sacct --helpformat | tr -s ' ' '\\n')\n");
    listings_print(order);
    sacct_command_print(order);
    printf("pieces %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " \"$@\" > " DRAFT_FILE "\n", order->history_from,
           order->to);
    if (!order->no_scripts)
        directives_print(DRAFT_FILE);
    if (!order->no_usage)
        usage_print(order);
    printf("# Some releases of Slurm exit with 0 after these errors.\n"
           "if grep -Eiq '" DATABASE_ERROR "' " ERRORS_FILE "; then exit 1; fi\n"
           "for file in $files; do [ -s \"$file\" ] || [ \"$file\" = " ERRORS_FILE
           " ] || rm \"$file\"; done\n"
           "mv " DRAFT_FILE " " JOBS_FILE "\n"
           "sed -i s/^finished=false/finished=true/ " STATE_FILE "\n)\n");
    return TRUE;
}
