-- Whether a node's folder is numbered, as `node1`, and not named after its host.
create macro internal.is_numbered_node(node) as regexp_full_match(node, '(?i)(node|worker|machine|pod)[-_]?\d+');
