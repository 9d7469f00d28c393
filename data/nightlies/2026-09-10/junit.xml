<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.010" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.570">
      <failure message="RuntimeError: the link to rank 1 was not ready within 120 s" />
      <rerunFailure message="RuntimeError: the link to rank 1 was not ready within 120 s" />
    </testcase>
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.210" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.230" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.740" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.220" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.600" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="5.040" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.870" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.400" />
  </testsuite>
</testsuites>
