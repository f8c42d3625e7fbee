-- In the syntax of kubectl -l. The empty text selects every cluster.
alter table namespace add column cluster_selector text not null default '';
