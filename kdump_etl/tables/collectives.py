"""What the processes of a multi-rank job say of themselves and of each other."""

import pyarrow as pa

from kdump_etl.tables.common import DEVICE_ID, LINE_NO, LOGGED_AT, PID, PROVENANCE, TID
from kdump_etl.tables.model import INT, TEXT, Column, Table

COMM_EVENTS = Table(
    "comm_events",
    "One row per log record that says who a rank is, or what it waited for. These are the raw records. The view "
    "`ranks` has the conclusions.",
    (
        *PROVENANCE,
        LINE_NO,
        LOGGED_AT,
        PID,
        TID,
        Column("line_pos", INT, "The order of the rows that come from the same line."),
        Column("origin", TEXT, "`host`, `firmware`, `console` or `dump`."),
        Column("writer", TEXT, "In a console: the worker or rank that printed it. '' if the line does not say."),
        Column(
            "event",
            TEXT,
            "What the record says. About the process: `member` (it is in a group), `group_root` (it is the root of a "
            "group), `address` (of its device), `nic` (its network interface), `tls` (`text` says if TLS is on), "
            "`connect_limit` and `exec_limit` (its timeouts), `process` (PyTorch's last line; `text` is its code). "
            "About its progress: `start`, `resumed`, `stopped` (by the launcher), `stall` (it is still waiting). A "
            "wait that timed out: `group_wait`, `link_wait`, `notify_wait`, `aicpu_wait`, `device_wait` (as the "
            "runtime saw it), `watchdog`. A closed connection: `peer_gone`. The ranks that a group's root lists: "
            "`arrived`, `absent`. Trouble on a link: `link_failed`, `probe`, `cqe`. Its own errors: `port_taken`, "
            "`mismatch` (`text` is its own value), `copy_failed`. A rank that HCCL suspects: `verdict` and "
            "`heartbeat` (`text` is `cqe`, `stuck` or `lost`).",
        ),
        Column("global_rank", INT, "The rank in the whole job, if PyTorch printed it."),
        Column("group_name", TEXT, "The name of the group of ranks (the communicator)."),
        Column(
            "group_rank", INT, "The rank inside that group. HCCL prints only this kind of rank, never the global one."
        ),
        Column("group_size", INT, "How many ranks that group has."),
        Column(
            "server",
            TEXT,
            "The server that wrote the record. For `probe` and `heartbeat`: the server that reported the trouble.",
        ),
        DEVICE_ID,
        Column("physical_id", INT, "The device's number on that server."),
        Column("device_ip", TEXT, "The network address of that device. For a virtual address, `text` is `Vnic`."),
        Column(
            "peer_rank",
            INT,
            "The rank at the other end (the peer), inside the group. -1 means another stream of the same process.",
        ),
        Column("peer_server", TEXT, "The peer's server. Null if it is the same server, or if the record does not say."),
        Column("peer_physical_id", INT, "The number of the peer's device on its server."),
        Column("peer_ip", TEXT, "Address of the peer's device."),
        Column("listed_ranks", pa.list_(INT), "For `arrived` and `absent`: the listed ranks, inside the group."),
        Column("collective", TEXT, "The operator, such as `AllReduce`."),
        Column("op_index", INT, "The operator's sequence number in the group."),
        Column("element_count", INT, "How many elements the operator was given."),
        Column("data_type", TEXT, "Its data type, as written."),
        Column("timeout_s", INT, "The timeout that was set, or that ran out."),
        Column("text", TEXT, "More detail. Its meaning depends on `event`."),
        Column("message", TEXT, "The record's first line."),
    ),
)

TABLES = (COMM_EVENTS,)
