-- A row of `internal.fault_stories` in words.
create macro internal.fault_text(story) as
concat(
    coalesce(story.base_kernel, 'an unnamed kernel'),
    ': ',
    coalesce(nullif(array_to_string(story.error_names[:3], ', '), ''), story.fault_kind),
    case when story.case_count > 1 then format(', in {} cases', story.case_count) end,
    case when story.reported_status = 'back' then '; first seen in ' || story.first_run_id end,
    case when story.is_intermittent then '; comes and goes' end
);
