"""Columns that mean the same in every table."""

from kdump_etl.tables.model import INT, LOCAL_TIME, TEXT, Column

RUN_ID = Column("run_id", TEXT, "The name of the run.")
JOB = Column(
    "job", TEXT, "The job: a part of the run that ran by itself, such as one cell of a CI matrix. '' means no job."
)
CASE_NAME = Column("case_name", TEXT, "The case: one test or one benchmark. '' means the whole job or run.")
SOURCE = Column("source", TEXT, "The path of the input file inside its run, such as `logs.zip/plog/a.log`.")
PART = Column("part", TEXT, "If several paths were loaded as one run: the one that holds the file. Otherwise ''.")
FILE_ID = Column(
    "file_id", TEXT, "The id of the input file. It is made from run, CI attempt, part and source. Joins to `files`."
)
#: Decoders never fill these: `Output` does.
PROVENANCE = (RUN_ID, CASE_NAME, SOURCE, PART, FILE_ID, JOB)

BYTE_OFFSET = Column("byte_offset", INT, "Where the record starts in a binary file.")
LINE_NO = Column("line_no", INT, "The line where the record starts in a text file. The first line is 1.")

LOGGED_AT = Column(
    "logged_at", LOCAL_TIME, "The time as the log wrote it: the local time of that machine, with no time zone."
)
PID = Column("pid", INT, "Process id.")
TID = Column("tid", INT, "Thread id.")
DEVICE_ID = Column("device_id", INT, "The device's number, as the process counts them.")
STREAM_ID = Column("stream_id", INT, "Stream that ran the task.")
TASK_ID = Column(
    "task_id", INT, "The task's number in its stream. Numbers are used again, and they change from run to run."
)
KERNEL_NAME = Column("kernel_name", TEXT, "Kernel name as the runtime prints it.")
OP_TYPE = Column("op_type", TEXT, "Operator type.")
OP_NAME = Column("op_name", TEXT, "Operator (graph node) name.")
CORE_TYPE = Column("core_type", TEXT, "`aic` (cube), `aiv` (vector) or `simt`.")
CORE_ID = Column("core_id", INT, "The physical core. In a legacy kernel dump: the slot.")
BLOCK_IDX = Column("block_idx", INT, "The logical block of the kernel launch.")
DESC_ID = Column("desc_id", INT, "The label that the kernel gave the record, such as the `desc` of `DumpTensor`.")
