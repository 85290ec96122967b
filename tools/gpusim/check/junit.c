#include "check/junit.h"

#include "check/checks.h"
#include "console/anonymize.h"
#include "console/terminal.h"
#include "report/metrics.h"

#include <string.h>

/* XML has no way to write control characters, U+FFFE or U+FFFF. */
static char *xml_text(const json_t *check, const char *field)
{
    g_autofree char *shown = anonymized(text_at(check, field));
    g_autofree char *safe = printable(shown);
    for (char *at = safe; *at != '\0'; at = g_utf8_next_char(at))
        if ((g_utf8_get_char(at) | 1) == 0xFFFF)
            memset(at, '?', 3);
    return g_markup_escape_text(safe, -1);
}

void write_junit(Output *output, const json_t *checks)
{
    g_autofree char *counts =
        g_strdup_printf("tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", json_array_size(checks),
                        count_checks(checks, "failed", NULL), count_checks(checks, "error", NULL));
    (void)fprintf(output->stream,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                  "  <testsuite name=\"gpusim check\" %s>\n",
                  counts, counts);
    for (gsize i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        const char *status = text_at(check, "status");
        const char *tag = strcmp(status, "error") == 0 ? "error" : "failure";
        g_autofree char *name = xml_text(check, "name");
        g_autofree char *message = xml_text(check, "message");
        (void)fprintf(output->stream, "    <testcase classname=\"gpusim.%s\" name=\"%s\">",
                      text_at(check, "kind"), name);
        if (strcmp(status, "passed") == 0)
            (void)fprintf(output->stream, "<system-out>%s</system-out></testcase>\n", message);
        else
            (void)fprintf(output->stream, "<%s message=\"%s\">%s</%s></testcase>\n", tag, message, message,
                          tag);
    }
    (void)fputs("  </testsuite>\n</testsuites>\n", output->stream);
}

gboolean holds_other_than_junit(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    gsize length = file != NULL ? g_mapped_file_get_length(file) : 0;
    return length > 0 &&
           g_strstr_len(g_mapped_file_get_contents(file), (gssize)MIN(length, 256), "<testsuite") == NULL;
}
