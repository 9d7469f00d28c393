-- The case of a row from a result file in `folder`. A file that lies in its test's own folder settles the matter.
-- `other_name` is from `internal.renamed_tests`.
create macro internal.case_of(folder, test_id, other_name) as
case
    when other_name is not null then other_name
    when folder <> ''
        and internal.name_slug(parse_filename(folder)) = internal.name_slug(internal.test_path(test_id)[-1])
        then folder
    else coalesce(test_id, folder)
end;
