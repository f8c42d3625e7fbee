package dev.federation.server.cluster;

import org.springframework.data.jpa.repository.JpaRepository;

interface ClusterRepository extends JpaRepository<StoredCluster, String> {}
