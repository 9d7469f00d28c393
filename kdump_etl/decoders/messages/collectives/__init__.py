"""HCCL's records, for `comm_events`: who each process is, and what it waited for.

Fields come and go between releases and their separators vary, so each is looked up by name.
"""

from kdump_etl.decoders.messages.collectives import members, tasks, waits

PARSERS = (*members.PARSERS, *waits.PARSERS, *tasks.PARSERS)
