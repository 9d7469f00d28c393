"""Every stored table, declared once."""

from kdump_etl.tables import kernel, logs, models, outcomes, runs, tensors

TABLES = {table.name: table for subject in (runs, outcomes, kernel, tensors, models, logs) for table in subject.TABLES}
