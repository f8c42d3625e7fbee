package dev.federation.agent.cache;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The cluster's latest Warning events. An event can arrive before its object does, so events about any object are kept,
 * up to a limit at which the oldest are dropped.
 */
final class RecentWarnings {
    private static final int OBJECTS = 2000;
    private static final int PER_OBJECT = 4;

    private final Map<String, List<WarningEvent>> byObjectUid = new LinkedHashMap<>();

    void add(WarningEvent warning) {
        List<WarningEvent> warnings = requireNonNullElse(byObjectUid.remove(warning.objectUid()), new ArrayList<>());
        warnings.removeIf(earlier -> earlier.uid().equals(warning.uid()));
        warnings.add(warning);
        if (warnings.size() > PER_OBJECT) {
            warnings.remove(0);
        }
        byObjectUid.put(warning.objectUid(), warnings);
        if (byObjectUid.size() > OBJECTS) {
            byObjectUid.remove(byObjectUid.keySet().iterator().next());
        }
    }

    List<WarningEvent> about(String objectUid) {
        return byObjectUid.getOrDefault(objectUid, List.of());
    }
}
