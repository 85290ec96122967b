trace_sources = files(
  'cells.c',
  'fields.c',
  'generate.c',
  'header.c',
  'load.c',
  'reading.c',
  'record.c',
  'resources.c',
  'submit-line.c',
  'swf.c',
  'table.c',
  'totals.c',
)
