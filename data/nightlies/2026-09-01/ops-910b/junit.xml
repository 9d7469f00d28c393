<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.200" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="19.190" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.500" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.330" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.570" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.570" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.610" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.890" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.830" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.410" />
  </testsuite>
</testsuites>
