"""Every stored table, declared once."""

from kdump_etl.tables import collectives, kernel, logs, models, outcomes, performance, runs, tensors

TABLES = {
    table.name: table
    for subject in (runs, outcomes, kernel, tensors, models, logs, collectives, performance)
    for table in subject.TABLES
}
