package dev.federation.server.core.scheduling;

import dev.federation.api.rest.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says in one line why no cluster can take a request. Clusters with the same reasons are listed together. */
public final class RejectionSummary {
    private static final int MAX_GROUPS = 6;
    private static final int MAX_NAMES = 4;
    private static final int MAX_REASONS = 4;

    private RejectionSummary() {}

    /** Empty for a duplicated or divided bundle if every selected cluster has it or is about to get it. */
    public static Optional<String> of(Decision.Unschedulable unschedulable) {
        Map<String, Rejection> rejections = new HashMap<>(unschedulable.rejections());
        boolean anyUnasked = rejections.values().removeIf(rejection -> rejection.cause() == Rejection.Cause.NONE);
        if (unschedulable.shortfall() != null) {
            return Optional.of(unschedulable.shortfall() + (rejections.isEmpty() ? "" : ". " + byReason(rejections)));
        }
        if (!anyUnasked) {
            return Optional.of(of(rejections));
        }
        rejections.values().removeIf(rejection -> rejection.cause() == Rejection.Cause.SELECTOR);
        return rejections.isEmpty()
                ? Optional.empty()
                : Optional.of("Not every cluster can take it. " + byReason(rejections));
    }

    /** The keys are cluster names. */
    public static String of(Map<String, Rejection> rejections) {
        return rejections.isEmpty() ? "No cluster is registered" : "No cluster fits. " + byReason(rejections);
    }

    private static String byReason(Map<String, Rejection> rejections) {
        Map<Rejection, List<String>> groups = new LinkedHashMap<>();
        rejections.entrySet().stream()
                .sorted(Map.Entry.<String, Rejection>comparingByValue(Comparator.comparing(Rejection::cause))
                        .thenComparing(Map.Entry.comparingByKey()))
                .forEach(entry -> groups.computeIfAbsent(entry.getValue(), unused -> new ArrayList<>())
                        .add(entry.getKey()));
        List<String> parts = groups.entrySet().stream()
                .map(group -> some(group.getValue(), MAX_NAMES, ", ") + ": " + describe(group.getKey()))
                .toList();
        return some(parts, MAX_GROUPS, "; ");
    }

    /** The reasons of one cluster, as text. */
    public static String describe(Rejection rejection) {
        String reasons = some(
                rejection.reasons().stream().map(RejectionSummary::describe).toList(), MAX_REASONS, ", ");
        return rejection.pod().isEmpty() ? reasons : reasons + " for " + rejection.pod();
    }

    private static String describe(Reason reason) {
        return switch (reason.nodes()) {
            case 0 -> reason.message();
            case 1 -> reason.message() + " (1 node)";
            default -> reason.message() + " (" + reason.nodes() + " nodes)";
        };
    }

    /** The first few names, and how many more there are. */
    public static String some(List<String> names) {
        return some(names, MAX_NAMES, ", ");
    }

    private static String some(List<String> all, int most, String separator) {
        return all.size() <= most
                ? String.join(separator, all)
                : String.join(separator, all.subList(0, most)) + " and " + (all.size() - most) + " more";
    }
}
