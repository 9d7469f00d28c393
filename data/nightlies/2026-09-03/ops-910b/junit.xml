<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="3.790" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.220" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="10.650" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.120">
      <failure message="RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035">[ERROR] 2026-09-03-21:03:16 (PID:267208, Device:0, RankID:-1) ERR00100 PTA call acl api failed
EZ9999: Inner Error!
EZ9999: [PID: 267208] 2026-09-03-21:03:16.869.398 The error from device(chipId:3, dieId:0), serial number is 1, there is an aivec error exception, core id is 3, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c0100638, vec error info: 0x10000008a, mte error info: 0x10300008a, ifu error info: 0x2a40c81f00, ccu error info: 0x80008a, cube error info: 0x100008a, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
        TraceBack (most recent call last):
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x8a, fixp_error1 info: 0x1, fsmId:0, tslot:1, thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:3, dieId:0), serial number is 1, there is an aivec error exception, core id is 20, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c0100638, vec error info: 0x10000008a, mte error info: 0x10300008a, ifu error info: 0x2a40c81f00, ccu error info: 0x80008a, cube error info: 0x100008a, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x8a, fixp_error1 info: 0x1, fsmId:0, tslot:1, thread:0, ctxid:0, blk:1, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:3, dieId:0), serial number is 1, there is an aivec error exception, core id is 23, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c0100638, vec error info: 0x10000008a, mte error info: 0x10300008a, ifu error info: 0x2a40c81f00, ccu error info: 0x80008a, cube error info: 0x100008a, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x8a, fixp_error1 info: 0x1, fsmId:0, tslot:1, thread:0, ctxid:0, blk:2, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The error from device(chipId:3, dieId:0), serial number is 1, there is an aivec error exception, core id is 37, error code = 0x800000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c0100638, vec error info: 0x10000008a, mte error info: 0x10300008a, ifu error info: 0x2a40c81f00, ccu error info: 0x80008a, cube error info: 0x100008a, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       The extend info: errcode:(0x800000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x8a, fixp_error1 info: 0x1, fsmId:0, tslot:1, thread:0, ctxid:0, blk:3, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Kernel task happen error, retCode=0x31, [vector core exception].[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=534, flip_num=0, fault kernel_name=GatherV2_7599937a6a8c954ecfa989fba51bce1d_high_performance_1, fault kernel info ext=none, program id=3, hash=11211549160502012677.[FUNC:GetError][FILE:stream.cc][LINE:1100]
</failure>
    </testcase>
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.450" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.070" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="15.000" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.920" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.810" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.430" />
  </testsuite>
</testsuites>
