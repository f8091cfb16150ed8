// Takes a snapshot's lease. While it lasts, writes to $tenant are journalled, or all writes if that is null.
CYPHER 5
CREATE (:Wellworn:SnapshotLease {
  id: $id, tenant: '', of: $tenant, since: timestamp(), until: timestamp() + $millis, erasures: 0
})
