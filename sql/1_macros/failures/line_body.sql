-- A line without what launchers, loggers, CI and pytest put before it. Its own indentation stays.
create macro internal.line_body(line) as
regexp_replace(
    line,
    '^(?:\x{feff}'
        || '|\[?\d{4}-\d\d-\d\d[T ][\d:.,]{8,18}Z?(?: [A-Z][\w ]{0,24}\]|\])? |\[?\d\d:\d\d:\d\d\]? '
        || '|\([\w.:<>= -]*\bpid=\d+(?:, ?ip=[\w.:]+)?\) ?'
        || '|\[(?i:rank|default|gw|worker|node|trainer|proc|stage)[ _:=-]?\d+\]:? ?|\[\d+,\d+\]<std\w+>:'
        || '|\[pod/[\w./-]+\] '
        || '|\[\d{1,4}\]:? |\d{1,4}: |[\w.-]*\d +\| '
        || '|(?:ERROR|CRITICAL) \d\d-\d\d [\d:.]+ \[?[\w./]+:\d+\] ?'
        || '|E {3,}|[\w./-]+\.py::[\w:]+(?:\[.*?\])? '
        || '|\[[\w./-]+\.\w+:\d+\](?: ?\[(?:tid: ?)?\d+\])* ?(?:\d+ )?'
        || ')*',
    ''
);
