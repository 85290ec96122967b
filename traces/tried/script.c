#include "traces/tried/script.h"

#include "base/lines.h"
#include "base/words.h"
#include "traces/tried/options.h"

enum {
    LONGEST_SCRIPT = 4 << 20, /* Slurm's max_script_size */
    MOST_COMPONENTS = 128,
};

#define DIRECTIVE "#SBATCH"
#define COMMANDS "sbatch|srun|salloc"

typedef struct {
    GpusimTrace *trace;
    GArray *components; /* of SubmitLine, whose values are in the trace's `ids` */
    const char *command;
    GError **error;
} Submission;

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* The caller frees the text. */
static char *read_text(const Submission *submission, const char *path)
{
    g_autoptr(Lines) lines = lines_open(path, submission->trace->files, submission->error);
    gsize length = 0;
    const char *text =
        lines != NULL ? lines_peek(lines, LONGEST_SCRIPT + 1, &length, submission->error) : NULL;
    if (text != NULL && length > LONGEST_SCRIPT)
        set_input_error(submission->error,
                        "%s: it has more than the %d MiB of a batch script; is this the right file?", path,
                        LONGEST_SCRIPT >> 20);
    return text != NULL && length <= LONGEST_SCRIPT ? g_strndup(text, length) : NULL;
}

/* Splits as a shell does. No word has a blank in it, and --wrap is left out. The caller frees the result. */
static char **split_words(const Submission *submission, const char *text, const char *place)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char **words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, &cause)) {
        if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
            return g_new0(char *, 1);
        set_input_error(submission->error, "%s: a quote is not closed, or the line ends in a backslash",
                        place);
        return NULL;
    }
    char **kept = words;
    gboolean is_wrapped = FALSE;
    for (char **word = words; *word != NULL; word++) {
        gboolean is_dropped = is_wrapped || g_str_has_prefix(*word, "--wrap");
        is_wrapped = strcmp(*word, "--wrap") == 0;
        if (is_dropped)
            g_free(*word);
        else
            *kept++ = g_strdelimit(*word, " \t\r\n'\"", '_');
    }
    *kept = NULL;
    return g_steal_pointer(&words);
}

static void parse_words(SubmitLine *line, char **words, guint component)
{
    g_autofree char *options = g_strjoinv(" ", words);
    g_autofree char *text = g_strconcat("sbatch ", options, NULL);
    submit_line_parse(line, text, component);
}

/* Later options win. One on the command line also sets aside the script's that it excludes. */
static gboolean take_options(Submission *submission, guint component, const SubmitLine *line,
                             const char *place, gboolean overrides)
{
    if (component >= MOST_COMPONENTS)
        return fail(submission->error, "%s: a job has at most %d components", place, MOST_COMPONENTS);
    if (!check_options(line, place, submission->trace->warnings, submission->error))
        return FALSE;
    g_array_set_size(submission->components, MAX(submission->components->len, component + 1));
    SubmitLine *all = &g_array_index(submission->components, SubmitLine, component);
    for (SubmitOption option = 0; option < SUBMIT_OPTION_COUNT && overrides; option++)
        if (line->value[option] != NULL)
            drop_rivals(all, option);
    for (SubmitOption option = 0; option < SUBMIT_OPTION_COUNT; option++)
        if (line->value[option] != NULL)
            all->value[option] = g_string_chunk_insert_const(submission->trace->ids, line->value[option]);
    if (line->value[SUBMIT_NODES] != NULL)
        all->value[SUBMIT_NODES] =
            join_sizes(all->value[SUBMIT_NODES], submission->trace->ids, submission->trace->warnings);
    return TRUE;
}

/* To sbatch, a # begins a comment even inside a word. */
static void cut_comment(char *directive)
{
    char quote = '\0';
    for (char *at = directive; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0')
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (quote == '\0' && (*at == '"' || *at == '\''))
            quote = *at;
        else if (quote == '\0' && *at == '#')
            at[0] = at[1] = '\0';
    }
}

static gboolean read_directive(Submission *submission, const char *text, const char *place, guint *component)
{
    g_autofree char *directive = g_strconcat(text, " ", NULL);
    cut_comment(directive);
    g_auto(GStrv) words = split_words(submission, directive, place);
    if (words == NULL)
        return FALSE;
    gboolean begins_component = words[0] != NULL && is_one_of(words[0], "hetjob|packjob");
    *component += begins_component;
    g_auto(SubmitLine) line = {0};
    parse_words(&line, words + begins_component, 0);
    if (line.operand != NULL)
        return fail(
            submission->error,
            "%s: cannot read \"%.60s\", and neither can sbatch (expected an option such as --mem=4G, with "
            "plain hyphens and no blank in its value)",
            place, line.operand);
    return take_options(submission, *component, &line, place, FALSE);
}

/* Where the script begins in a paste: at its #! line, unless a directive comes first. */
static char **find_first_line(char **lines)
{
    char **first = lines;
    while (*first != NULL && !matches("^[\\s>]*(#!|" DIRECTIVE ")", *first))
        first++;
    if (*first != NULL && strstr(*first, "#!") != NULL)
        return first;
    for (first = lines; *first != NULL && (*first)[strspn(*first, " \t>\r")] == '\0';)
        first++;
    return first;
}

/* The indentation or quoting of the first line is taken to be that of a paste, and comes off every line. */
static gboolean read_script(Submission *submission, const char *text, const char *name)
{
    Warnings *warnings = submission->trace->warnings;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **first = find_first_line(lines);
    gsize margin = *first != NULL ? strspn(with_plain_blanks(*first), " \t>") : 0;
    gboolean has_command = FALSE;
    guint component = 0;
    if (strstr(text, "\r\n") != NULL)
        warn_as(warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s has DOS line breaks, for which sbatch refuses a script; dos2unix removes them.", name);
    for (char **each = first; *each != NULL; each++) {
        char *line = g_strchomp(with_plain_blanks(*each));
        line += MIN(margin, strspn(line, " \t>"));
        const char *start = line + strspn(line, " \t");
        has_command |= *start != '#' && *start != '\0';
        if (g_str_has_prefix(line, "#PBS") && !has_command)
            warn_as(warnings, GPUSIM_KIND_NOT_MODELLED,
                    "%s has #PBS lines, which sbatch reads and gpusim does not.", name);
        if (!g_str_has_prefix(start, DIRECTIVE))
            continue;
        g_autofree char *place = g_strdup_printf("%s:%td", name, each - lines + 1);
        if (has_command || start != line)
            warn_as(warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "%s: like sbatch, gpusim ignores an #SBATCH line %s.", place,
                    has_command ? "after the first command, and all that follow" : "that is indented");
        else if (!read_directive(submission, start + strlen(DIRECTIVE), place, &component))
            return FALSE;
        if (has_command)
            break;
    }
    return TRUE;
}

static gboolean is_script(const char *text)
{
    return matches("^[ \\t>]*(#!|" DIRECTIVE ")", text);
}

/* As in Slurm, a job is named after its script. */
static gboolean read_script_file(Submission *submission, const char *text, const char *path)
{
    g_autofree char *name = g_strdelimit(g_path_get_basename(path), " \t\r\n'\"", '_');
    if (strcmp(path, "-") != 0)
        g_array_index(submission->components, SubmitLine, 0).value[SUBMIT_JOB_NAME] =
            g_string_chunk_insert(submission->trace->ids, name);
    return read_script(submission, text, path);
}

static gboolean read_named_script(Submission *submission, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        warn_as(submission->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "The script %.100s is not here, so its #SBATCH lines are missing from the request.", path);
        return TRUE;
    }
    g_autofree char *text = read_text(submission, path);
    return text != NULL && read_script_file(submission, text, path);
}

/* Moves past a prompt, sudo and the command's name, if there is one. */
static char **skip_command(Submission *submission, char **words)
{
    for (char **word = words; *word != NULL && *words[0] != '-'; word++) {
        const char *name = *word + strlen(*word);
        while (name > *word && g_ascii_isalpha(name[-1]))
            name--;
        if (is_one_of(name, COMMANDS) && (name == *word || strchr("/$#>%", name[-1]) != NULL)) {
            submission->command = same_word(name, "sbatch") ? "sbatch" : "srun";
            return word + 1;
        }
    }
    return words;
}

/* The first line that is not empty, with those that backslashes join to it. The caller frees it. */
static char *first_command(const char *text)
{
    g_autoptr(GRegex) joints = g_regex_new("\\\\[ \\t]*\\r?\\n", G_REGEX_RAW, 0, NULL);
    char *line = g_regex_replace_literal(joints, text + strspn(text, " \t\r\n#"), -1, 0, " ", 0, NULL);
    line[strcspn(line, "\r\n")] = '\0';
    return with_plain_blanks(line);
}

static gboolean read_command_line(Submission *submission, const char *text, const char *place)
{
    g_autofree char *command = first_command(text);
    g_auto(GStrv) words = split_words(submission, command, place);
    if (words == NULL)
        return FALSE;
    char **options = skip_command(submission, words);
    if (options == words &&
        (*words == NULL || (**words != '-' && !g_file_test(*words, G_FILE_TEST_IS_REGULAR))))
        return fail(
            submission->error,
            "%s: \"%.60s\" is neither a file with #SBATCH lines nor options such as '-N2 --gres=gpu:4'",
            place, command);

    /* The options end at the script, whose own come first. A colon begins another component. */
    guint count = 0;
    g_auto(SubmitLine) last = {0};
    do {
        submit_line_clear(&last);
        parse_words(&last, options, count++);
    } while (g_strcmp0(last.operand, ":") == 0 && count <= MOST_COMPONENTS);
    if (last.operand != NULL && (g_str_has_prefix(last.operand, "–") || g_str_has_prefix(last.operand, "—")))
        return fail(submission->error, "%s: %.60s begins with a dash; options need plain hyphens", place,
                    last.operand);
    gboolean ok = last.operand == NULL || strcmp(submission->command, "sbatch") != 0 ||
                  read_named_script(submission, last.operand);
    for (guint i = 0; ok && i < count; i++) {
        g_auto(SubmitLine) line = {0};
        parse_words(&line, options, i);
        ok = take_options(submission, i, &line, place, TRUE);
    }
    return ok;
}

static gboolean read_given(Submission *submission, const char *given)
{
    if (strcmp(given, "-") != 0 && !g_file_test(given, G_FILE_TEST_EXISTS))
        return (is_script(given) ? read_script : read_command_line)(submission, given, "--submit");
    g_autofree char *text = read_text(submission, given);
    return text != NULL && (is_script(text) ? read_script_file : read_command_line)(submission, text, given);
}

GPtrArray *read_submission(GpusimTrace *trace, const char *given, GError **error)
{
    g_autoptr(GArray) components = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(SubmitLine)), 1);
    Submission submission = {trace, components, "sbatch", error};
    if (!read_given(&submission, given))
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < components->len; i++)
        g_ptr_array_add(lines,
                        submit_line_format(&g_array_index(components, SubmitLine, i), submission.command));
    return lines;
}
