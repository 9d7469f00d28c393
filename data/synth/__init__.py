"""Writers of generated inputs, shared by the sample nights, the tests and the benchmarks."""
