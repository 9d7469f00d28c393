"""HCCL's records, in the spellings that the generated jobs do not use."""

import random

import pytest

from support.rows import decode_bytes

HEADER = "[ERROR] HCCL(41,python3):2026-01-05-02:00:00.000.000 [comm.cc:10] [41]"
LINES = [
    (
        "hcclCommInitInfo:commId[hccl-41-5-hccl_world_group], rank[1], totalRanks[2], serverId[node-a],"
        " deviceType[4],logicDevId[3], identifier[group_name_7]",
        {"event": "member", "group_name": "group_name_7", "group_rank": 1, "group_size": 2, "server": "node-a"},
    ),
    (
        "[RootInfoDetect] nRanks[16], rank[15] entry flat topo detect, rootinfo: host ip[10.0.0.1] port[30000]"
        " identifier[g], deviceLogicId[7], devPhyId[15]",
        {"event": "member", "group_size": 16, "group_rank": 15, "server": None, "device_id": 7, "physical_id": 15},
    ),
    ("HCCL_EXEC_TIMEOUT set by environment to [7200.00]s", {"event": "exec_limit", "timeout_s": 7200}),
    ('fault_info["Failed to connect agent[1,3,15,]"]', {"event": "absent", "listed_ranks": [1, 3, 15]}),
    (
        "connected rankinfo[LINE 1]: [0000000000000008],[0000000000000010];",
        {"event": "arrived", "listed_ranks": [8, 10]},
    ),
    (
        "   |  10.0.0.3(3)   |   10.0.0.2(2)   |  client  | no connect |",
        {"event": "link_wait", "peer_rank": 3, "group_rank": 2, "peer_ip": "10.0.0.3"},
    ),
    (
        "creakLink para:rank[1]-localUserrank[9]-localIpAddr[10.0.0.1], dst_rank[0]-remoteUserrank[8]"
        "-remote_ip_addr[10.0.0.2], machineType[1]",
        {"event": "link_failed", "group_rank": 9, "peer_rank": 8, "peer_ip": "10.0.0.2", "peer_physical_id": None},
    ),
    (
        "createLink para:rank[1]-localUserrank[1]-localIpAddr[10.0.0.1/1], remoteRank[0]-remoteUserrank[0]"
        "-remoteIpAddr[10.0.0.2/12], tag[HcomAllReduce_6629421139219749105_0]",
        {"peer_server": "10.0.0.2", "peer_physical_id": 12, "collective": "AllReduce", "group_name": None},
    ),
    (
        "Task run failed, base information is streamID:[3], taskID[5], taskType[Memcpy], tag[AllGather_group_name_0].",
        {"event": "copy_failed", "group_name": "group_name_0"},
    ),
    ("socket type[0], listen on ip[10.0.0.1] and specific port[16666] fail.", {"event": "port_taken"}),
    (
        "base information is streamId:149, type:NOTIFY WAIT, localRank:1, remoteRank:4294967295, taskId:26064.",
        {"event": "aicpu_wait", "group_rank": 1, "peer_rank": None},
    ),
]


@pytest.mark.parametrize(("text", "expected"), LINES)
def test_a_record_gives_its_fields(text, expected):
    [row] = decode_bytes(f"{HEADER}{text}\n".encode(), "plog-41_20260105020000000.log")["comm_events"]
    assert {name: row[name] for name in expected} == expected


def test_names_of_tests_and_lists_of_ids_are_no_events(shared):
    for path in (shared / "cases/failures").glob("guard_*.log"):
        events = {row["event"] for row in decode_bytes(path.read_bytes(), path.name)["comm_events"]}
        assert events <= {"process", "start", "member"}, path.name


def test_cut_and_garbled_records_never_break_the_decoder():
    rng = random.Random(5)
    for _ in range(150):
        text = list(rng.choice(LINES)[0])
        for _ in range(3):
            place = rng.randrange(len(text))
            text[place : place + rng.randrange(3)] = rng.choice(["9" * 30, "]", "[", "-1", "é", ""])
        line = HEADER + "".join(text)[: rng.randrange(20, 300)]
        assert decode_bytes(line.encode(), "plog-41_20260105020000000.log")["kind"] == "cann_log"
