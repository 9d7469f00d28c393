import json
import re

import pytest

from kdump_etl import ingest
from kdump_etl.output.exports.redaction import Redactor
from support.cli import kdump
from support.runs import log, write


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("at /home/li_wei/ops/a.py, /data/li_wei/x and /root/ascend", "at ~/ops/a.py, /data/user/x and ~/ascend"),
        (r"/mnt/home/li\_wei/x C:\Users\Li\x /Users/li/x", r"~/x ~\x ~/x"),
        (
            "ip[10.1.2.3] to 10.1.2.4:60000, group_10.1.2.3%eth0",
            "ip[address#1] to address#2:60000, group_address#1%eth0",
        ),
        ("[fe80::1a2b:3c4d] 00:1a:2b:3c:4d:5e 127.0.0.1", "[address#2] address#1 127.0.0.1"),
        (r"on NPU_RACK7, npu\_rack7 and npu_rack7.example.com.", "on host#1, host#1 and host#1."),
        ("hostname=runner-07 ; runner-07 failed", "hostname=host#1 ; host#1 failed"),
        ("[npu-b3:4711] *** Process received signal ***", "[host#1:4711] *** Process received signal ***"),
        ("[root@box12 ops]# ls; Li <li@example.com>", "[root@host#1 ops]# ls; Li <mail-address>"),
        ("https://me:pw@git.example.com/x tcp://pod-0.svc.cluster.local:1", "https://host#1/x tcp://host#2:1"),
    ],
)
def test_what_names_a_person_or_a_machine_goes(text, clean):
    redactor = Redactor(["npu_rack7"])
    redactor.learn(text)
    assert redactor.redacted(text) == clean


def test_what_a_developer_needs_stays():
    text = (
        "21:03:01.422 [device.cc:157] 0x12c0c0a00000 Add.block.17.53.1.7 version=1.8.0.2 ge::Add::add c10::abc "
        "/usr/local/Ascend/8.0.RC1 https://www.hiascend.com/document host memory, rootinfo: host ip port[1888]"
    )
    redactor = Redactor([])
    redactor.learn(text)
    assert redactor.redacted(text) == text


def test_no_file_of_a_redacted_fault_holds_them(tmp_path):
    private = b"/home/li_wei/k.o on npu_rack7 at 10.1.2.3"
    lines = log() + re.sub(rb"(?<=\]).[^\]]*$", b" cannot open " + private, log().splitlines()[-1]) + b"\n"
    ingest(
        write(tmp_path / "night", {"npu_rack7/plog-7_20260304023000000.log": lines}),
        tmp_path / "lake",
        host="npu_rack7",
    )

    def exported(name, *flags):
        assert kdump("export", "fault", tmp_path / name, "--lake", tmp_path / "lake", *flags).status == 0
        return {path.name: path.read_text().replace("\\", "") for path in (tmp_path / name).glob("*/*")}

    plain, clean = exported("plain"), exported("clean", "--redact")
    for word in ("li_wei", "npu_rack7", "10.1.2.3"):
        assert word in str(plain)
        assert word not in str(clean)
    assert plain.keys() == clean.keys()
    assert json.loads(next((tmp_path / "clean").glob("*/diagnosis.json")).read_text())["kernel_name"] == "Gather_0"
