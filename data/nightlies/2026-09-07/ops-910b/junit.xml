<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.140">
      <failure message="RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035">[ERROR] 2026-09-07-21:03:10 (PID:475501, Device:0, RankID:-1) ERR00100 PTA call acl api failed
EZ9999: Inner Error!
EZ9999: [PID: 475501] 2026-09-07-21:03:10.003.458 The error from device(chipId:5, dieId:0), serial number is 1, there is an aivec error exception, core id is 17, error code = 0x1000000000000000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c01007f4, vec error info: 0x1000000f9, mte error info: 0x1030000f9, ifu error info: 0x2a40c81f00, ccu error info: 0x8000f9, cube error info: 0x10000f9, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
        TraceBack (most recent call last):
       The extend info: errcode:(0x1000000000000000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0xf9, fixp_error1 info: 0x1, fsmId:0, tslot:1, thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Kernel task happen error, retCode=0x31, [vector core exception].[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=851, flip_num=0, fault kernel_name=Add_e7be644c487ec91db581ea20132526b3_high_performance_1, fault kernel info ext=none, program id=3, hash=10983887003901872037.[FUNC:GetError][FILE:stream.cc][LINE:1100]
</failure>
    </testcase>
    <testcase classname="tests.test_ops" name="test_all_reduce" time="17.200" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.120" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.310" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.360" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.440" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.270" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.780" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.880">
      <failure message="RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035">[ERROR] 2026-09-07-21:04:23 (PID:477267, Device:0, RankID:-1) ERR00100 PTA call acl api failed
EZ9999: Inner Error!
EZ9999: [PID: 477267] 2026-09-07-21:04:23.623.927 The error from device(chipId:5, dieId:0), serial number is 1, there is an aivec error exception, core id is 17, error code = 0x1000000000000000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c010083c, vec error info: 0x20000000b, mte error info: 0x20300000b, ifu error info: 0x2a40c81f00, ccu error info: 0x100000b, cube error info: 0x200000b, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
        TraceBack (most recent call last):
       The extend info: errcode:(0x1000000000000000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0xb, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Kernel task happen error, retCode=0x31, [vector core exception].[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=811, flip_num=0, fault kernel_name=SoftmaxV2_a96fb8e0fc33f302a73d741dab746140_high_performance_1, fault kernel info ext=none, program id=3, hash=9528307637312300530.[FUNC:GetError][FILE:stream.cc][LINE:1100]
</failure>
    </testcase>
    <testcase classname="tests.test_ops" name="test_transpose" time="4.180">
      <failure message="RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035">[ERROR] 2026-09-07-21:04:28 (PID:477495, Device:0, RankID:-1) ERR00100 PTA call acl api failed
EZ9999: Inner Error!
EZ9999: [PID: 477495] 2026-09-07-21:04:28.503.199 The error from device(chipId:5, dieId:0), serial number is 1, there is an aivec error exception, core id is 17, error code = 0x200000000000, dump info: pc start: 0x12c0c0100000, current: 0x12c0c0100868, vec error info: 0x200000016, mte error info: 0x203000016, ifu error info: 0x2a40c81f00, ccu error info: 0x1000016, cube error info: 0x2000016, biu error info: 0, aic error mask: 0x6500020bd00028c, para base: 0x12c100020000.[FUNC:GetError][FILE:stream.cc][LINE:1100]
        TraceBack (most recent call last):
       The extend info: errcode:(0x200000000000, 0, 0) errorStr: The instruction raised an exception. fixp_error0 info: 0x16, fixp_error1 info: 0x2, fsmId:0, tslot:1, thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Kernel task happen error, retCode=0x31, [vector core exception].[FUNC:GetError][FILE:stream.cc][LINE:1100]
       Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=791, flip_num=0, fault kernel_name=Transpose_c6a4ab010d132cbada335df1db65bd91_high_performance_1, fault kernel info ext=none, program id=3, hash=1254676783839941581.[FUNC:GetError][FILE:stream.cc][LINE:1100]
</failure>
    </testcase>
  </testsuite>
</testsuites>
