/* The gpusim program: picks the command and reports its failure. */
#include "console/exits.h"
#include "console/options.h"
#include "console/output.h"
#include "console/terminal.h"

#include <locale.h>
#include <string.h>

static const Command *const commands[] = {
    &run_command,      &compare_command,   &merge_command,    &advise_command,  &check_command,
    &validate_command, &calibrate_command, &explain_command,  &inspect_command, &collect_command,
    &convert_command,  &generate_command,  &policies_command,
};

static char *describe_program(void)
{
    GString *text = g_string_new(
        "Replays a trace of jobs on a modelled cluster, to show how long they would wait.\n\nCommands:");
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "\n  %-10s%s", commands[i]->name, commands[i]->summary);
    g_string_append(text, "\n\nThe default is run, whose options follow. Each command has its own --help, "
                          "and --version prints the version.");
    return g_string_free(text, FALSE);
}

static const Command *find_command(const char *name, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    usage_error(error, "there is no command \"%s\"%s; see gpusim --help", name,
                g_file_test(name, G_FILE_TEST_EXISTS) ? " (to replay that file, put --trace before it)" : "");
    return NULL;
}

static gboolean dispatch(char **arguments, GError **error)
{
    if (g_strv_contains((const char *const *)arguments, "--version")) {
        printf("gpusim %s\n", gpusim_version());
        return TRUE;
    }
    char *as_option[] = {arguments[0], "--help", "--help", NULL};
    if (g_strcmp0(arguments[1], "help") == 0) {
        as_option[1] = arguments[2] != NULL ? arguments[2] : "--help";
        arguments = as_option;
    }
    gboolean is_named = arguments[1] != NULL && arguments[1][0] != '-';
    const Command *command = is_named ? find_command(arguments[1], error) : &run_command;
    if (command == NULL)
        return FALSE;

    g_autofree char *name = g_strjoin(" ", "gpusim", is_named ? command->name : "[COMMAND]", NULL);
    g_autofree char *heading = is_named ? g_strdup(command->summary) : describe_program();
    g_auto(Options) options = {0};
    g_set_prgname(name);
    return options_parse(&options, command, heading, arguments + is_named, error) &&
           (options.wants_help || command->run(&options, error));
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    /* Only for the characters of --help: numbers and dates are written alike everywhere. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    prepare_for_sudden_exits();
    g_autoptr(GError) error = NULL;
    if (dispatch(argv, &error) && output_finish(&(Output){.stream = stdout}, &error))
        return EXIT_SUCCESS;
    (void)fflush(stdout);
    say_error(error->message);
    return error->domain == CHECK_FAILED ? EXIT_CHECK_FAILED : EXIT_BAD_INPUT;
}
