package dev.federation.server.feature.checks.kind;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.rest.CheckType;
import java.util.Set;

/** One type of check. Every bean of this type is offered to admins. */
public interface CheckKind {
    CheckType type();

    /**
     * Reads a definition when an admin sends it. It is read again before each run, since the operator's limits may have
     * changed. May block.
     *
     * @param settings the definition without {@code type} and {@code required}
     * @throws InvalidField if the definition is wrong
     */
    Check read(String namespace, Field settings);

    /** The settings whose values are hidden in every reply. If a setting is a map, its keys are still shown. */
    default Set<String> secretSettings() {
        return Set.of();
    }
}
