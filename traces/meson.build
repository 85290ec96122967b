trace_sources = files(
  'clock-changes.c',
  'clusters.c',
  'formats/aligned.c',
  'formats/cells.c',
  'formats/columns.c',
  'formats/commas.c',
  'formats/doubts.c',
  'formats/header.c',
  'formats/json-stream.c',
  'formats/mapping.c',
  'formats/numbers.c',
  'formats/pairs.c',
  'formats/pbs-request.c',
  'formats/pbs.c',
  'formats/rows.c',
  'formats/scontrol.c',
  'formats/slurm-json.c',
  'formats/swf.c',
  'formats/table.c',
  'formats/units.c',
  'generate.c',
  'listing.c',
  'load.c',
  'memory.c',
  'reading.c',
  'records/conditions.c',
  'records/fields.c',
  'records/form.c',
  'records/measured-use.c',
  'records/option-fields.c',
  'records/outcome.c',
  'records/record.c',
  'records/requests.c',
  'records/resources.c',
  'records/submit-line.c',
  'records/tasks.c',
  'records/totals.c',
  'repeats.c',
  'scripts.c',
  'tried/options.c',
  'tried/script.c',
  'tried/tried.c',
  'window.c',
  'writing/csv.c',
  'writing/swf.c',
)

# The mappings are compiled in, so that an installed program finds them by name.
fs = import('fs')
mappings = ''
foreach name : ['alibaba', 'helios', 'helios-fleetsim', 'philly', 'xdmod']
  text = fs.read('mappings' / name + '.yaml')
  mappings += '{"' + name + '", "' + text.replace('"', '\\"').replace('\n', '\\n') + '"}, '
endforeach
configure_file(output: 'shipped-mappings.h', configuration: {'SHIPPED_MAPPINGS': mappings})
