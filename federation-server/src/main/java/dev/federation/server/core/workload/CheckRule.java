package dev.federation.server.core.workload;

import dev.federation.api.rest.CheckType;
import java.util.UUID;

/**
 * What the life cycle needs to know of a check's definition.
 *
 * @param edition changes with its settings, so that no outcome outlives the definition that gave it
 */
public record CheckRule(String name, CheckType type, boolean required, UUID edition) {}
