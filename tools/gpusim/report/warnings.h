/* The few warnings that could change a decision, among the many that a result may have.
 *
 * A document has all its sentences in "warnings", and in "diagnostics" the kind and weight of those that the
 * library gave. Any other sentence counts as serious. */
#pragma once

#include "command.h"

#include <jansson.h>

/* Sets both members, from an array of sentences and one of GpusimDiagnostic. */
void add_warnings_json(json_t *document, const GPtrArray *warnings, const GPtrArray *diagnostics);

/* The item of "diagnostics" for a sentence, or NULL. */
const json_t *find_diagnostic(const json_t *document, const char *text);

/* Those few, gravest first, and in `rest` words that count the others, such as "4 more warnings"; NULL if
 * there are none. The caller frees the array and the words, but not the sentences. */
GPtrArray *pick_gravest(const json_t *document, char **rest);

/* Says the few and counts the rest. Beside a format for programs, a log or a pipe gets them all. */
void say_gravest(const json_t *document, Format format);
