-- The rules that name a rank. The first that finds a suspect decides.
create view internal.rank_rules as
select rule, confidence, precedence
from (
    select unnest(rules, recursive := true), generate_subscripts(rules, 1) as precedence
    from (select [
        {rule: 'own_error', confidence: 'likely'},
        {rule: 'plain_error', confidence: 'likely'},
        {rule: 'broken_link', confidence: 'likely'},
        {rule: 'verdict', confidence: 'likely'},
        {rule: 'not_arrived', confidence: 'likely'},
        {rule: 'mismatch', confidence: 'likely'},
        {rule: 'end_of_chain', confidence: 'likely'},
        {rule: 'other_tls', confidence: 'likely'},
        {rule: 'late', confidence: 'likely'},
        {rule: 'link_cycle', confidence: 'possible'},
        {rule: 'link_to_absent', confidence: 'likely'},
        {rule: 'probe', confidence: 'possible'},
        {rule: 'silent', confidence: 'likely'},
        {rule: 'behind', confidence: 'likely'},
        {rule: 'odd_operator', confidence: 'likely'},
        {rule: 'waits_on_itself', confidence: 'likely'},
        {rule: 'other_nic', confidence: 'possible'},
        {rule: 'unplaced_verdict', confidence: 'likely'},
        {rule: 'task_to_absent', confidence: 'possible'},
        {rule: 'error_then_wait', confidence: 'possible'},
        {rule: 'group_root', confidence: 'possible'},
        {rule: 'not_stalled', confidence: 'possible'}
    ] as rules)
);
