<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="3.720" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.410">
      <flakyFailure message="RuntimeError: the link to rank 1 was not ready within 120 s" />
    </testcase>
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.590" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.180" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.500" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.180" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.670" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.780" />
    <testcase classname="tests.test_ops" name="test_softmax" time="5.210" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.470" />
  </testsuite>
</testsuites>
