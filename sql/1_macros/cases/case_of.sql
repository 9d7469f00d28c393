-- The case of a row from a result file in `folder`. A file that lies in its test's own folder settles the matter.
create macro internal.case_of(folder, test_id, series_name) as
case
    when folder <> '' and internal.name_slug(parse_filename(folder)) = internal.name_slug(internal.test_path(test_id)[-1])
        and series_name = test_id
        then folder
    else coalesce(series_name, test_id, folder)
end;
