-- A list reads the unsettled workloads and the settled ones apart, so that a long history slows no filter.
drop index workload_unsettled;
create index workload_unsettled on workload (namespace, name) where not settled;

-- These are written once for each workload, when it settles.
create index workload_settled_by_phase on workload (phase, namespace, name) where settled;
create index workload_settled_by_cluster on workload using gin (clusters) where settled;
create index workload_settled_by_label on workload using gin (labels jsonb_path_ops) where settled;

-- A usual state is a little over the 2 KB at which PostgreSQL would start to compress it, at every change.
alter table workload set (toast_tuple_target = 4080);
