package dev.federation.server.feature.cluster;

import dev.federation.api.facts.Taint;
import dev.federation.api.json.Json;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
    private List<Taint> taints = List.of();

    private boolean cordoned;
    private int weight;

    /** As JSON, written by the mapper for stored state. */
    @JdbcTypeCode(SqlTypes.JSON)
    @Column(name = "scalable_nodes")
    private String scalableNodes = "[]";

    /** For Hibernate. */
    protected StoredCluster() {}

    StoredCluster(Registration registration) {
        name = registration.name();
        labels = new HashMap<>(registration.labels());
        taints = new ArrayList<>(registration.taints());
        cordoned = registration.cordoned();
        weight = registration.weight();
        scalableNodes = Json.MAPPER.writeValueAsString(registration.scalableNodes());
    }

    Registration registration() {
        return new Registration(
                name,
                labels,
                taints,
                cordoned,
                weight,
                List.of(Json.MAPPER.readValue(scalableNodes, NodePool[].class)));
    }
}
