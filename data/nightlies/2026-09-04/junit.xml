<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.080" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.800" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.340" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.020">
      <failure message="RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035">[ERROR] 2026-09-04-21:03:01 (PID:851239, Device:0, RankID:-1) ERR00100 PTA call acl api failed
EZ9999: Inner Error!
EZ9999: [PID: 851239] 2026-09-04-21:03:01.428.679 The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, core id is 3, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c01008f0, vec error info: 0x200000038, mte error info: 0x203000038, ifu error info: 0x2a40c81f00, ccu error info: 0x1000038, cube error info: 0x2000038, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
        TraceBack (most recent call last):
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x38, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, core id is 16, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c01008f0, vec error info: 0x200000038, mte error info: 0x203000038, ifu error info: 0x2a40c81f00, ccu error info: 0x1000038, cube error info: 0x2000038, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x38, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:1, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, core id is 17, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c01008f0, vec error info: 0x200000038, mte error info: 0x203000038, ifu error info: 0x2a40c81f00, ccu error info: 0x1000038, cube error info: 0x2000038, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x38, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:2, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, core id is 33, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c01008f0, vec error info: 0x200000038, mte error info: 0x203000038, ifu error info: 0x2a40c81f00, ccu error info: 0x1000038, cube error info: 0x2000038, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x38, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:3, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Kernel task happen error, retCode=0x31, [vector core exception].[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=115, flip_num=0, fault kernel_name=GatherV2_d6cc2a6872fa53ce4dee8b7db97a03ca_high_performance_1, fault kernel info ext=none, program id=3, hash=3295905158015976052.[FUNC:GetError][FILE:stream.cc][LINE:1100]
</failure>
    </testcase>
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.370" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.290" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.510" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.970" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.850" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.550" />
  </testsuite>
</testsuites>
