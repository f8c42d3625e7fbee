package dev.federation.server.feature.cluster;

import org.springframework.data.jpa.repository.JpaRepository;

interface ClusterRepository extends JpaRepository<StoredCluster, String> {}
