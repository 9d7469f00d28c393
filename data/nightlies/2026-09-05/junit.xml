<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="pytest" tests="10" hostname="npu-ci-01">
    <testcase classname="tests.test_ops" name="test_add" time="3.940" />
    <testcase classname="tests.test_ops" name="test_all_reduce" time="17.840">
      <flakyFailure message="RuntimeError: the link to rank 1 was not ready within 120 s" />
    </testcase>
    <testcase classname="tests.test_ops" name="test_flash_attention" time="11.840" />
    <testcase classname="tests.test_ops" name="test_gather" time="5.330" />
    <testcase classname="tests.test_ops" name="test_kv_cache" time="9.790" />
    <testcase classname="tests.test_ops" name="test_matmul" time="7.230" />
    <testcase classname="tests.test_ops" name="test_mlp_block" time="14.910" />
    <testcase classname="tests.test_ops" name="test_rms_norm" time="4.710" />
    <testcase classname="tests.test_ops" name="test_softmax" time="4.750" />
    <testcase classname="tests.test_ops" name="test_transpose" time="4.370" />
  </testsuite>
</testsuites>
