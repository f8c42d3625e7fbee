package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.federation.api.model.placement.PermitTerms;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.RolloutTerms;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.placement.StrategyName;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bundle's Placement. Every value is stored, so a later change of a default changes no workload. */
record StoredPlacement(
        StoredSelector clusterSelector,
        List<StoredToleration> tolerations,
        List<StoredSelector> prefer,
        StoredStrategy strategy,
        List<String> serviceAffinity,
        StoredPermitTerms permit,
        int candidates,
        int priority,
        Duration startWithin,
        @Nullable Duration giveUpAfter,
        StoredSpread replicas,
        @Nullable Boolean failover,
        StoredRolloutTerms rollout,
        boolean followClaims) {

    static StoredPlacement of(Placement placement) {
        return new StoredPlacement(
                StoredSelector.of(placement.clusterSelector()),
                map(placement.tolerations(), StoredToleration::of),
                map(placement.prefer(), StoredSelector::of),
                StoredStrategy.of(placement.strategy()),
                placement.serviceAffinity(),
                StoredPermitTerms.of(placement.permit()),
                placement.candidates(),
                placement.priority(),
                placement.startWithin(),
                placement.giveUpAfter(),
                StoredSpread.of(placement.replicas()),
                placement.failover(),
                StoredRolloutTerms.of(placement.rollout()),
                placement.followClaims());
    }

    Placement toDomain() {
        return new Placement(
                clusterSelector.toDomain(),
                map(tolerations, StoredToleration::toDomain),
                map(prefer, StoredSelector::toDomain),
                strategy.toDomain(),
                serviceAffinity,
                permit.toDomain(),
                candidates,
                priority,
                startWithin,
                giveUpAfter,
                replicas.toDomain(),
                failover,
                rollout.toDomain(),
                followClaims);
    }

    record StoredPermitTerms(List<String> checks, Duration holdFor, Duration timeout) {

        static StoredPermitTerms of(PermitTerms terms) {
            return new StoredPermitTerms(terms.checks(), terms.holdFor(), terms.timeout());
        }

        PermitTerms toDomain() {
            return new PermitTerms(checks, holdFor, timeout);
        }
    }

    record StoredRolloutTerms(int maxConcurrent, Duration progressDeadline) {

        static StoredRolloutTerms of(RolloutTerms terms) {
            return new StoredRolloutTerms(terms.maxConcurrent(), terms.progressDeadline());
        }

        RolloutTerms toDomain() {
            return new RolloutTerms(maxConcurrent, progressDeadline);
        }
    }

    enum StoredStrategy {
        @JsonProperty("RoundRobin")
        ROUND_ROBIN,
        @JsonProperty("LeastLoaded")
        LEAST_LOADED,
        @JsonProperty("Pack")
        PACK;

        static StoredStrategy of(StrategyName value) {
            return switch (value) {
                case ROUND_ROBIN -> ROUND_ROBIN;
                case LEAST_LOADED -> LEAST_LOADED;
                case PACK -> PACK;
            };
        }

        StrategyName toDomain() {
            return inverse(this, StrategyName.values(), StoredStrategy::of);
        }
    }

    enum StoredSpread {
        @JsonProperty("Together")
        TOGETHER,
        @JsonProperty("Divided")
        DIVIDED,
        @JsonProperty("Duplicated")
        DUPLICATED;

        static StoredSpread of(Spread value) {
            return switch (value) {
                case TOGETHER -> TOGETHER;
                case DIVIDED -> DIVIDED;
                case DUPLICATED -> DUPLICATED;
            };
        }

        Spread toDomain() {
            return inverse(this, Spread.values(), StoredSpread::of);
        }
    }
}
