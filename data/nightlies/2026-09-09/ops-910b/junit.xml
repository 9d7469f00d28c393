<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.130" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="17.630" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.320" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.160" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.430" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.390" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="15.030" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.910" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.900" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.310" />
  </testsuite>
</testsuites>
