-- One piece of evidence: what a row says, and where it stands.
create macro internal.quoted(line, text) as {source: line.source, line_no: line.line_no, text: trim(text, E' \r\n')};
