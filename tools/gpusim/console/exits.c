#include "console/exits.h"

#include "console/output.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

G_GNUC_NORETURN static void exit_for_lack_of_memory(void)
{
    static const char message[] =
        "gpusim: out of memory; allow it more, or ask for less: a shorter period, fewer --threads\n";
    output_remove_drafts();
    G_GNUC_UNUSED gssize written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_BAD_INPUT);
}

static void on_signal(int number)
{
    /* With too little memory left even to say so, GLib just aborts. */
    if (number == SIGABRT && errno == ENOMEM)
        exit_for_lack_of_memory();
    output_remove_drafts();
    (void)raise(number);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    if (strstr(message, "failed to allocate") != NULL)
        exit_for_lack_of_memory();
    g_log_default_handler(domain, level, message, data);
}

void prepare_for_sudden_exits(void)
{
    static const int fatal[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXFSZ,
                                SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGSEGV};
    for (gsize i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, NULL);
    }
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    json_set_alloc_funcs(g_malloc, g_free); /* Jansson's own would drop values from a result in silence */
}
