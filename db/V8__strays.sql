-- Workloads that are known to have left runnables behind, by force or through a restore. A paused server that finds
-- those, up to this attempt, does not take them for a sign that the database is older than the members.
create table stray_workload (
    id       uuid primary key,
    attempts integer not null
);
