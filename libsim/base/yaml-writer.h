/* Writing a YAML document, through libyaml. */
#pragma once

#include <glib.h>
#include <yaml.h>

/* These return libyaml's number of the new node. The list is empty, and stands under the key. */
int yaml_add_text(yaml_document_t *document, const char *text);
int yaml_add_list(yaml_document_t *document, int mapping, const char *key);

void yaml_add_pair(yaml_document_t *document, int mapping, const char *key, int value);

typedef void (*YamlFiller)(yaml_document_t *document, gconstpointer data);

/* The text of the document that `fill` makes, in which nothing can steer a terminal. The caller frees it. */
char *yaml_write(YamlFiller fill, gconstpointer data);
