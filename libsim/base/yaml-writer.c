#include "base/yaml-writer.h"

#include <gpusim/core.h>

int yaml_add_text(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                    *text != '\0' ? YAML_ANY_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE);
}

void yaml_add_pair(yaml_document_t *document, int mapping, const char *key, int value)
{
    yaml_document_append_mapping_pair(document, mapping, yaml_add_text(document, key), value);
}

int yaml_add_list(yaml_document_t *document, int mapping, const char *key)
{
    int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    yaml_add_pair(document, mapping, key, list);
    return list;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libyaml sets the type */
static int append_output(void *text, unsigned char *bytes, size_t count)
{
    g_string_append_len(text, (const char *)bytes, (gssize)count);
    return 1;
}

static char *emit(YamlFiller fill, gconstpointer data, gboolean keeps_unicode)
{
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, TRUE, TRUE);
    fill(&document, data);

    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, keeps_unicode);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* which frees the document */
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

/* libyaml escapes the characters that change the direction of writing only if it escapes all but ASCII. */
char *yaml_write(YamlFiller fill, gconstpointer data)
{
    g_autofree char *text = emit(fill, data, TRUE);
    for (const char *at = text; *at != '\0'; at++)
        if (*at != '\n' && gpusim_control_length(at) > 0)
            return emit(fill, data, FALSE);
    return g_steal_pointer(&text);
}
