-- The cluster in which the deleted workload left objects with helm.sh/resource-policy: keep.
alter table workload_tombstone add column kept_in text;
