#include "tests/tools/shell.h"

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

static char **shell_arguments(const char *line)
{
    const char *script = text_of("gpusim() { \"$0\" \"$@\"; }; %s", line);
    const char *arguments[] = {"/bin/sh", "-c", script, GPUSIM_PROGRAM, NULL};
    return keep(g_strdupv((char **)arguments), (GDestroyNotify)g_strfreev);
}

Outcome run_shell(const char *line)
{
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(temp_path("."), shell_arguments(line), NULL, G_SPAWN_DEFAULT, NULL, NULL, &out,
                           &err, &status, NULL));
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, keep(out, g_free), keep(err, g_free)};
}

static void write_to_terminal(gpointer terminal)
{
    if (dup2(*(int *)terminal, STDOUT_FILENO) < 0 || dup2(*(int *)terminal, STDERR_FILENO) < 0)
        _exit(127);
}

const char *run_on_terminal(const char *line)
{
    int screen = -1;
    int terminal = -1;
    if (openpty(&screen, &terminal, NULL, NULL, NULL) != 0)
        cr_skip_test("this machine has no pseudo-terminals");
    char *environment[] = {"TERM=xterm", (char *)text_of("PATH=%s", g_getenv("PATH")), NULL};
    cr_assert(g_spawn_async(temp_path("."), shell_arguments(line), environment, G_SPAWN_DEFAULT,
                            write_to_terminal, &terminal, NULL, NULL));
    close(terminal);

    GString *shown = g_string_new(NULL);
    char chunk[4096];
    for (gssize length; (length = read(screen, chunk, sizeof chunk)) > 0;)
        g_string_append_len(shown, chunk, length);
    close(screen);
    return keep(g_string_free(shown, FALSE), g_free);
}

const char *write_small_site(void)
{
    temp_file("slurm.conf", "NodeName=n1 CPUs=4 RealMemory=4096 Gres=gpu:a100:1\n"
                            "PartitionName=main Nodes=n1 Default=YES\n");
    temp_file("jobs.csv", "job_id,submit,runtime,time_limit,cpus,mem,gpus,user,state\n"
                          "1,0,7200,9000,1,1024,1,u1,COMPLETED\n"
                          "2,0,3600,9000,1,1024,1,u2,COMPLETED\n"
                          "3,0,600,9000,1,1024,1,u2,COMPLETED\n");
    return "--trace jobs.csv --cluster slurm.conf";
}
