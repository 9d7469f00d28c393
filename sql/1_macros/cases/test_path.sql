-- The parts of a test id, alike for pytest's `a/b.py::C::test[x.y]` and JUnit's `a.b.C.test[x.y]`.
create macro internal.test_path(test_id) as
regexp_extract_all(regexp_replace(test_id, '\.py(::|$)', '::'), '[^./\\:\[]*\[.*|[^./\\:\[]+');
