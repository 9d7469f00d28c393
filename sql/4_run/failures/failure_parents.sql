-- One row per failure that only followed from another, with that one. Each rule takes the first or last of a group, so
-- the work grows with the number of failures, not of their pairs.
create view internal.failure_parents as
with timed as (
    select
        *,
        strength in ('specific', 'code') as has_kind,
        -- A line with no time takes that of its neighbours. A file with none goes first if it tells of a cause, or of
        -- a rank's own error: what a test or a client says of a failure comes after it.
        coalesce(
            max(logged_at) over (partition by file_id order by first_line),
            min(logged_at) over (partition by file_id),
            if(bool_or((has_kind or rank is not null) and not (is_wait or is_wrapper)) over (partition by file_id),
                '-infinity', 'infinity')::timestamp
        ) as at_time
    from internal.failure_reports
    left join (select failure_id, launch_id, state as rank_state, culprit_failure_id from internal.rank_voices)
        using (failure_id)
    where not is_provoked and not is_stale
),

placed as (
    select
        *,
        {
            place: row_number() over (partition by run_id order by at_time, source, first_line, failure_id),
            id: failure_id, kind: kind, signature: signature, operator: operator, pid: pid, writer: writer,
            logged_at: logged_at, last_line: last_line
        } as self,
        fault_id is not null and fault_id = first_fault_id as is_first_fault,
        -- A server that logs an exception and goes on keeps nobody waiting, nor does a rank that then waits too.
        not has_kind and rank is null and lines_after > 5
            or rank_state is not distinct from 'waiting' and fault_id is null
                and kind not in ('hardware', 'aicpu_error')
            as has_gone_on
    from timed
),

candidates as (
    select
        *,
        min(self) filter (kind = 'hardware') over process as bad_card,
        min(self) filter (is_first_fault or fault_id is null and kind in ('core_error', 'aicpu_error', 'device_open'))
            over process as breakdown,
        min(self) filter (is_first_fault) over process as process_fault,
        min(self) filter (has_kind) over (partition by run_id, job, node, case_name, pid) as first_in_process,
        min(self) filter (has_kind and not is_wait) over in_case as first_cause,
        min(self) filter (is_first_fault) over in_case as case_fault,
        min(self) filter (not is_wrapper) over in_case as first_in_case,
        min(self) over in_case as first_word,
        min(self) filter (is_wait and kind = 'communication') over in_case as first_exchange,
        min(self) filter (is_wait) over in_case as first_wait,
        arg_min(failure_id, (kind <> 'communication', rank_state <> 'root', self.place))
            filter (is_wait and launch_id is not null)
            over (partition by launch_id) as wait_of_launch,
        lag(if(is_wait or is_wrapper or has_gone_on, null, self) ignore nulls)
            over (in_case order by self.place) as last_cause,
        lag(if(has_kind or code is not null, self, null) ignore nulls) over (in_file order by self.place)
            as last_nearby,
        lag(if(is_wrapper, null, self) ignore nulls) over (in_file order by self.place) as last_in_file,
        min(self) filter (is_first_fault) over in_job as job_fault,
        count(distinct signature) filter (is_first_fault) over in_job = 1 as has_one_fault,
        min(self) filter (not is_wrapper and not is_in_test) over in_job as first_outside_tests
    from placed
    window
        in_job as (partition by run_id, job),
        in_case as (partition by run_id, job, case_name),
        in_file as (partition by file_id, case_name),
        -- Containers repeat pids, so a case's own folder is another process.
        process as (partition by run_id, job, node, if(origin = 'result', '', folder_case),
            coalesce(pid::varchar, file_id || writer || case_name))
),

chosen as (
    select
        run_id,
        failure_id,
        case
            when fault_id <> first_fault_id then first_fault_id
            -- A card that is bad explains all else in its process, and nothing explains it.
            when bad_card is not null and (fault_id is not null or bad_card.place <= self.place or not has_kind)
                then bad_card.id
            when fault_id is not null and not is_wait then null
            -- What the ranks of one launch wrote follows from the error of the rank at fault, else from one of the
            -- waits.
            when failure_id = culprit_failure_id then null
            when culprit_failure_id is not null and (is_wait or rank_state <> 'root') then culprit_failure_id
            when is_wait and launch_id is not null and (failure_id <> wait_of_launch or last_cause is null)
                then wait_of_launch
            -- A result with no record of its own reports a fault that is recorded elsewhere.
            when kind = 'core_error'
                and coalesce(process_fault, case_fault, if(has_one_fault, job_fault, null)) is not null
                then coalesce(process_fault, case_fault, job_fault).id
            -- A process stays broken after its device failed.
            when breakdown.place < self.place and (pid is not null or first_line - breakdown.last_line < 60)
                and (strength <> 'plain' or pid is not null)
                and coalesce(logged_at - breakdown.logged_at < interval 1 hour, true) then breakdown.id
            -- A rank waits for one that failed, for as long as its timeout.
            when is_wait and last_cause is not null
                and coalesce(logged_at - last_cause.logged_at < interval 3 hours, true)
                then last_cause.id
            when is_wait and (not is_in_test or first_cause is null) then coalesce(first_exchange, first_wait).id
            when is_wrapper then coalesce(last_in_file, first_in_case, first_outside_tests, first_word).id
            -- A test fails for one reason. Two errors of one kind in it, from two operators, are still two.
            when is_in_test and (not has_kind or is_wait) then coalesce(first_cause, first_wait, first_in_case).id
            when is_in_test and first_cause.place < self.place
                and (first_cause.kind <> kind or strength = 'code' and internal.agrees(first_cause.operator, operator))
                then first_cause.id
            when strength = 'plain' then null
            when pid is not null and first_in_process.place < self.place
                and coalesce(logged_at - first_in_process.logged_at < interval 2 minutes, true)
                and (first_in_process.kind <> kind
                    or strength <> 'specific' and internal.agrees(first_in_process.operator, operator))
                then first_in_process.id
            -- An exception, a bare code or a crash soon after a failure, in its process or one of the same launch.
            when (strength <> 'specific' or kind = 'crash') and first_line - last_nearby.last_line < 60
                and (internal.agrees(pid, last_nearby.pid)
                    or writer <> '' and last_nearby.writer <> '' and not has_kind)
                and coalesce(logged_at - last_nearby.logged_at < interval 2 minutes, true)
                and (not has_kind or kind = 'crash'
                    or internal.agrees(operator, last_nearby.operator) and kind = last_nearby.kind)
                then last_nearby.id
        end as parent_id
    from candidates
)

from chosen where parent_id <> failure_id;
