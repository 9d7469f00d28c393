"""What the processes of a multi-rank job say of themselves and of each other."""

import pyarrow as pa

from kdump_etl.tables.common import DEVICE_ID, LINE_NO, LOGGED_AT, PID, PROVENANCE, TID
from kdump_etl.tables.model import INT, TEXT, Column, Table

COMM_EVENTS = Table(
    "comm_events",
    "One row per record that says who a rank is, or what it waited for, as written. `ranks` draws the conclusions.",
    (
        *PROVENANCE,
        LINE_NO,
        LOGGED_AT,
        PID,
        TID,
        Column("line_pos", INT, "Orders the rows of one line."),
        Column("origin", TEXT, "`host`, `firmware`, `console` or `dump`."),
        Column("writer", TEXT, "In a console, the worker or rank whose output this is; '' for none."),
        Column(
            "event",
            TEXT,
            "Who the process is: `member` (of a group), `group_root`, `address` (of its device), `nic`, `tls` (`text`"
            " is the switch), `connect_limit`, `exec_limit`, `process` (PyTorch's closing line; `text` is its code)."
            " Its course: `start`, `resumed`, `stopped` (by the launcher), `stall`. Waits that timed out: `group_wait`,"
            " `link_wait`, `notify_wait`, `aicpu_wait`, `device_wait` (the runtime's view), `watchdog`; `peer_gone` is"
            " a closed connection. Lists of a group's root: `arrived`, `absent`. Links: `link_failed`, `probe`, `cqe`."
            " Its own errors: `port_taken`, `mismatch` (`text` is the local value), `copy_failed`. HCCL's suspects:"
            " `verdict` and `heartbeat` (`text` is `cqe`, `stuck` or `lost`).",
        ),
        Column("global_rank", INT, "Rank in the whole job, where PyTorch states it."),
        Column("group_name", TEXT, "The communicator."),
        Column("group_rank", INT, "Rank within that group. Every rank that HCCL prints is one."),
        Column("group_size", INT, "Ranks in that group."),
        Column("server", TEXT, "The writer's server; for `probe` and `heartbeat`, the reporting end's."),
        DEVICE_ID,
        Column("physical_id", INT, "Device, in that server's numbering."),
        Column("device_ip", TEXT, "Address of that device. A virtual one has the `text` `Vnic`."),
        Column("peer_rank", INT, "The peer's rank within the group; -1 for another stream of the same process."),
        Column("peer_server", TEXT, "The peer's server; null if it is the writer's own, or not stated."),
        Column("peer_physical_id", INT, "The peer's device, in its server's numbering."),
        Column("peer_ip", TEXT, "Address of the peer's device."),
        Column("listed_ranks", pa.list_(INT), "For `arrived` and `absent`, ranks within the group."),
        Column("collective", TEXT, "The operator, such as `AllReduce`."),
        Column("op_index", INT, "Its number within the group."),
        Column("element_count", INT, "Its element count."),
        Column("data_type", TEXT, "Its data type, as written."),
        Column("timeout_s", INT, "The limit that was set or that ran out."),
        Column("text", TEXT, "See `event`."),
        Column("message", TEXT, "The record's first line."),
    ),
)

TABLES = (COMM_EVENTS,)
