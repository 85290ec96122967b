/* A whole study for people and for programs. */
#pragma once

#include "command.h"
#include "console/output.h"
#include "study/join.h"

/* Prints it, and writes the report if that is open. Fails if results are missing. */
gboolean show_study(const Joined *joined, const Options *options, Output *report, GError **error);
