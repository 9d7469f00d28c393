<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="4.230" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="18.690" />
    <testcase classname="tests.test_ops" name="test_flash_attention" time="10.990" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.420" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="10.100" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.610" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.970" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.950" />
    <testcase classname="tests.test_ops" name="test_softmax" time="5.070" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.380" />
  </testsuite>
</testsuites>
