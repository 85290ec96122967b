#include "collect/slurm.h"

#include "command.h"
#include "console/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Times come as seconds since the epoch, which no zone or change of the clocks can make ambiguous. */
static const char *const settings[][2] = {
    {"TZ", "UTC"},
    {"LC_ALL", "C"},
    {"SLURM_TIME_FORMAT", "%s"},
    {"SLURM_BITSTR_LEN", "0"}, /* lists of array tasks in full */
};

/* These would bring in other clusters, columns or layouts. */
static const char *const unwanted[] = {"SLURM_CLUSTERS",  "SACCT_FORMAT",     "SACCT_FEDERATION",
                                       "SLURM_JSON",      "SLURM_YAML",       "SCONTROL_FEDERATION",
                                       "SCONTROL_FUTURE", "SCONTROL_SIBLING", "SLURM_TOPO_LEN"};

gboolean has_line(const char *text, const char *pattern)
{
    return text != NULL &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static char **environment(void)
{
    char **variables = g_get_environ();
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        variables = g_environ_setenv(variables, settings[i][0], settings[i][1], TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(unwanted); i++)
        variables = g_environ_unsetenv(variables, unwanted[i]);
    return variables;
}

void slurm_print_environment(guint32 timeout_s)
{
    printf("export");
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        printf(" %s=%s", settings[i][0], settings[i][1]);
    printf("\nunset");
    for (gsize i = 0; i < G_N_ELEMENTS(unwanted); i++)
        printf(" %s", unwanted[i]);
    printf("\nask() { timeout --foreground %u \"$@\" || { echo \"fatal: $1 failed or ran out of time\" >&2; "
           "exit 1; }; }\n",
           timeout_s);
}

/* Reads both pipes to their ends, and closes them. FALSE if the time ran out first. */
static gboolean read_pipes(struct pollfd *pipes, GString **texts, guint32 timeout_s)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)timeout_s * G_USEC_PER_SEC;
    for (gint64 left = 0;
         (pipes[0].fd >= 0 || pipes[1].fd >= 0) && (left = deadline - g_get_monotonic_time()) > 0;) {
        if (poll(pipes, 2, (int)(left / 1000 + 1)) <= 0)
            continue;
        for (int i = 0; i < 2; i++) {
            char bytes[1 << 16];
            ssize_t count = pipes[i].revents != 0 ? read(pipes[i].fd, bytes, sizeof bytes) : -1;
            if (count > 0) {
                g_string_append_len(texts[i], bytes, count);
            } else if (count == 0) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
    for (int i = 0; i < 2; i++)
        if (pipes[i].fd >= 0)
            close(pipes[i].fd);
    return pipes[0].fd < 0 && pipes[1].fd < 0;
}

char *slurm_run(const char *command, guint32 timeout_s, GError **error)
{
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_auto(GStrv) variables = environment();
    struct pollfd pipes[] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid child = 0;
    if (!g_spawn_async_with_pipes(NULL, words, variables, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  NULL, NULL, &child, NULL, &pipes[0].fd, &pipes[1].fd, error))
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    gboolean is_in_time = read_pipes(pipes, (GString *[]){out, err}, timeout_s);
    if (!is_in_time)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (is_in_time && status == 0 && !has_line(err->str, DATABASE_ERROR))
        return g_string_free(g_steal_pointer(&out), FALSE);

    const char *complaint = g_strstrip(*g_strstrip(err->str) != '\0' ? err->str : out->str);
    if (!is_in_time)
        usage_error(error, "%s did not finish in %u s (--timeout)", words[0], timeout_s);
    else if (WIFSIGNALED(status))
        usage_error(error, "%s was ended by signal %d", words[0], WTERMSIG(status));
    else if (*complaint == '\0')
        usage_error(error, "%s exited with %d", words[0], WEXITSTATUS(status));
    else
        usage_error(error, "%s said \"%.300s\"", words[0], complaint);
    return NULL;
}

void say_going_on_without(const char *what, const GError *cause)
{
    g_autofree char *message = g_strdup_printf("Going on without the %s: %s.", what,
                                               cause != NULL ? cause->message : "none are shown");
    say_warning(message);
}

char *slurm_time(gint64 time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    return g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
}
