<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.270" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.970" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="10.780" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.400" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.250" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.840" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.950" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.770" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.910" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.480" />
  </testsuite>
</testsuites>
