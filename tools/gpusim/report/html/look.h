/* The style sheet and the script of every report. */
#pragma once

extern const char report_style[], report_script[];
