"""Columns that mean the same in every table."""

from kdump_etl.tables.model import INT, LOCAL_TIME, TEXT, Column

RUN_ID = Column("run_id", TEXT, "The run.")
JOB = Column("job", TEXT, "The part of the run that ran by itself, such as a cell of a CI matrix; '' for the rest.")
CASE_NAME = Column("case_name", TEXT, "The test case; '' for the job or run as a whole.")
SOURCE = Column("source", TEXT, "Path of the input file in its run, through archives.")
PART = Column("part", TEXT, "Which of several paths loaded as one run holds the file; '' for the run's own folder.")
FILE_ID = Column("file_id", TEXT, "Stands for run, CI attempt, part and source; joins to `files`.")
#: Decoders never fill these: `Output` does.
PROVENANCE = (RUN_ID, CASE_NAME, SOURCE, PART, FILE_ID, JOB)

BYTE_OFFSET = Column("byte_offset", INT, "Where the record starts in a binary file.")
LINE_NO = Column("line_no", INT, "Line of a text file where the record starts, from 1.")

LOGGED_AT = Column("logged_at", LOCAL_TIME, "The time as written: local to the writer, with no zone.")
PID = Column("pid", INT, "Process id.")
TID = Column("tid", INT, "Thread id.")
DEVICE_ID = Column("device_id", INT, "Device, in the process's own numbering.")
STREAM_ID = Column("stream_id", INT, "Stream that ran the task.")
TASK_ID = Column("task_id", INT, "Task in its stream. Ids are reused, and change from night to night.")
KERNEL_NAME = Column("kernel_name", TEXT, "Kernel name as the runtime prints it.")
OP_TYPE = Column("op_type", TEXT, "Operator type.")
OP_NAME = Column("op_name", TEXT, "Operator (graph node) name.")
CORE_TYPE = Column("core_type", TEXT, "`aic` (cube), `aiv` (vector) or `simt`.")
CORE_ID = Column("core_id", INT, "Physical core, or slot of a legacy kernel dump.")
BLOCK_IDX = Column("block_idx", INT, "Logical block of the launch.")
DESC_ID = Column("desc_id", INT, "The label that the kernel gave the record.")
