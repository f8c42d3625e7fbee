package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckType;
import java.util.UUID;

/** A check's definition. Its edition changes with its settings, so that no outcome outlives the one that gave it. */
public record CheckRule(String name, CheckType type, boolean required, UUID edition) {}
