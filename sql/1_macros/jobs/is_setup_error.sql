-- Whether a case only stands for a module or class that could not be set up. It goes once that is mended.
create macro internal.is_setup_error(case_name) as
regexp_matches(
    case_name, '(?:\.py|(?i:(?:setUp|tearDown)(?:Class|Module|TestSuite)))$|^unittest\.loader\._FailedTest\b'
);
