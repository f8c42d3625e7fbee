package dev.federation.server.feature.cluster;

import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.store.formats.StoredNodePool;
import dev.federation.server.store.formats.StoredTaint;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.HashMap;
import java.util.Map;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;

/** A registration's row. */
@Entity
@Table(name = "cluster")
class StoredCluster {
    @Id
    private String name = "";

    @JdbcTypeCode(SqlTypes.JSON)
    private Map<String, String> labels = Map.of();

    @JdbcTypeCode(SqlTypes.JSON)
    private String taints = "[]";

    private boolean cordoned;
    private int weight;

    @JdbcTypeCode(SqlTypes.JSON)
    @Column(name = "scalable_nodes")
    private String scalableNodes = "[]";

    /** For Hibernate. */
    protected StoredCluster() {}

    StoredCluster(Registration registration) {
        name = registration.name();
        labels = new HashMap<>(registration.labels());
        taints = StoredTaint.write(registration.taints());
        cordoned = registration.cordoned();
        weight = registration.weight();
        scalableNodes = StoredNodePool.write(registration.scalableNodes());
    }

    Registration registration() {
        return new Registration(
                name, labels, StoredTaint.read(taints), cordoned, weight, StoredNodePool.read(scalableNodes));
    }
}
