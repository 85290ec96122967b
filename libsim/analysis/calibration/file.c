/* A calibration as a cluster file. */
#include "analysis/calibration/calibration.h"

#include "base/yaml-writer.h"
#include "config/reading/cluster-yaml.h"

#include <string.h>

/* One line stands beside its key, and several make a list. */
static void add_lines(yaml_document_t *document, int entry, const char *change)
{
    g_auto(GStrv) lines = g_strsplit(change, "; ", -1);
    if (lines[0] == NULL || lines[1] == NULL) {
        yaml_add_pair(document, entry, "set", yaml_add_text(document, change));
        return;
    }
    int list = yaml_add_list(document, entry, "set");
    for (char **line = lines; *line != NULL; line++)
        yaml_document_append_sequence_item(document, list, yaml_add_text(document, *line));
}

static void add_entries(yaml_document_t *document, int root, const char *title, const GPtrArray *causes)
{
    int list = yaml_add_list(document, root, title);
    for (guint i = 0; i < causes->len; i++) {
        const GpusimCause *cause = causes->pdata[i];
        int entry = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
        yaml_document_append_sequence_item(document, list, entry);
        add_lines(document, entry, cause->change);
        yaml_add_pair(document, entry, "evidence", yaml_add_text(document, cause->finding));
        char share[G_ASCII_DTOSTR_BUF_SIZE];
        g_strlcat(
            g_ascii_formatd(share, sizeof share, cause->share < 0.095 ? "%.1f" : "%.0f", 100 * cause->share),
            "%", sizeof share);
        if (cause->share > 0)
            yaml_add_pair(document, entry, "share", yaml_add_text(document, share));
    }
}

static void fill_document(yaml_document_t *document, gconstpointer data)
{
    const GpusimCalibration *calibration = data;
    int root = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    g_autofree char *version = g_strdup_printf("%d", CLUSTER_YAML_VERSION);
    yaml_add_pair(document, root, "version", yaml_add_text(document, version));
    add_entries(document, root, "fitted", calibration->entries);
    if (calibration->alternatives->len > 0)
        add_entries(document, root, "alternatives", calibration->alternatives);
}

/* The first line, whose checksum shows whether somebody has changed the rest. */
static char *format_heading(const char *rest)
{
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, rest, -1);
    return g_strdup_printf("# Written by gpusim calibrate (%.8s).\n", checksum);
}

char *gpusim_calibration_to_yaml(const GpusimCalibration *calibration)
{
    g_autofree char *body = yaml_write(fill_document, calibration);
    g_autofree char *rest =
        g_strdup_printf("# %s\n"
                        "# Give this file as a further --cluster, and correct what you know better.\n"
                        "# An entry's share is the part of the recorded waiting that it accounts for.\n%s",
                        calibration->summary, body);
    g_autofree char *heading = format_heading(rest);
    return g_strconcat(heading, rest, NULL);
}

gboolean gpusim_calibration_is_unedited(const char *yaml)
{
    const char *line_end = strchr(yaml, '\n');
    g_autofree char *heading = line_end != NULL ? format_heading(line_end + 1) : NULL;
    return heading != NULL && g_str_has_prefix(yaml, heading);
}
