#include "report/json.h"

#include "console/anonymize.h"
#include "report/csv.h"

#include <math.h>
#include <string.h>

#define PRECISION JSON_REAL_PRECISION(12)

json_t *number_json(double number)
{
    if (isnan(number))
        return json_null();
    return number == floor(number) && fabs(number) < 1e18 ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

json_t *strings_json(const char *const *strings, gsize count)
{
    json_t *array = json_array();
    for (gsize i = 0; i < count && strings[i] != NULL; i++)
        json_array_append_new(array, json_string(strings[i]));
    return array;
}

json_t *cluster_json(const GpusimCluster *cluster, gboolean with_lines)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    json_t *object =
        json_pack("{sI sI sI sI sI sb}", "nodes", (json_int_t)info.nodes, "cpus", (json_int_t)info.cpus,
                  "mem_mb", (json_int_t)info.mem_mb, "gpus", (json_int_t)info.gpus, "partitions",
                  (json_int_t)info.partitions, "inferred", info.inferred);
    if (with_lines || info.inferred) {
        g_auto(GStrv) lines = gpusim_cluster_describe(cluster);
        json_object_set_new(object, "lines", strings_json((const char *const *)lines, G_MAXSIZE));
    }
    return object;
}

void add_metric_json(json_t *object, const char *name, double value)
{
    g_auto(GStrv) path = g_strsplit(name, ".", 2);
    if (path[1] != NULL && json_object_get(object, path[0]) == NULL)
        json_object_set_new(object, path[0], json_object());
    json_object_set_new(path[1] != NULL ? json_object_get(object, path[0]) : object, path[path[1] != NULL],
                        number_json(value));
}

void add_metrics_json(json_t *object, const GpusimSummary *summary)
{
    for (guint i = 0; gpusim_metric_name(i) != NULL; i++)
        add_metric_json(object, gpusim_metric_name(i), gpusim_summary_get(summary, gpusim_metric_name(i)));
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own documents. */
void anonymize_json(json_t *value)
{
    if (anonymize_aliases() == NULL)
        return;
    if (json_is_string(value)) {
        g_autofree char *shown = anonymized(json_string_value(value));
        json_string_set(value, shown);
    }
    for (gsize i = 0; i < json_array_size(value); i++)
        anonymize_json(json_array_get(value, i));
    for (void *member = json_object_iter(value); member != NULL;
         member = json_object_iter_next(value, member))
        anonymize_json(json_object_iter_value(member));
}

/* Jansson hands over whole characters, and has escaped those below a space. */
static int write_escaped(const char *text, size_t length, void *stream)
{
    const char *end = text + length;
    for (const char *at = text; at < end; at++) {
        gsize control = (guchar)*at >= 0x7F ? gpusim_control_length(at) : 0;
        if (control > 0) {
            (void)fprintf(stream, "%.*s\\u%04X", (int)(at - text), text, g_utf8_get_char(at));
            text = at + control;
        }
    }
    return fwrite(text, 1, (size_t)(end - text), stream) == (size_t)(end - text) ? 0 : -1;
}

void write_json(const json_t *value, FILE *stream, size_t flags)
{
    json_dump_callback(value, write_escaped, stream, flags);
}

void print_json(const json_t *document)
{
    anonymize_json((json_t *)document);
    write_json(document, stdout, JSON_INDENT(2) | JSON_PRESERVE_ORDER | PRECISION);
    (void)fputc('\n', stdout);
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own documents. */
static void flatten(const json_t *value, const char *name, GString *header, GString *row)
{
    const char *key = NULL;
    json_t *member = NULL;
    if (json_is_object(value)) {
        json_object_foreach((json_t *)value, key, member)
        {
            g_autofree char *path = g_strconcat(name, *name != '\0' ? "." : "", key, NULL);
            flatten(member, path, header, row);
        }
    } else if (!json_is_array(value)) {
        g_string_append_printf(header, ",%s", name);
        g_string_append_c(row, ',');
        char number[64] = "";
        if (json_is_string(value))
            csv_append_text(row, json_string_value(value));
        else if (!json_is_null(value))
            g_string_append_len(
                row, number, (gssize)json_dumpb(value, number, sizeof number, JSON_ENCODE_ANY | PRECISION));
    }
}

void print_json_as_csv(const json_t *rows)
{
    anonymize_json((json_t *)rows);
    for (gsize i = 0; i < json_array_size(rows); i++) {
        g_autoptr(GString) header = g_string_new(NULL);
        g_autoptr(GString) row = g_string_new(NULL);
        flatten(json_array_get(rows, i), "", header, row);
        if (i == 0)
            printf("%s\n", header->str + 1);
        printf("%s\n", row->str + 1);
    }
}
