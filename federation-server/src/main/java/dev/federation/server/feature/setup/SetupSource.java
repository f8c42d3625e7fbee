package dev.federation.server.feature.setup;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.SetupKind;
import dev.federation.server.core.engine.ControlPlane;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Exports and applies one kind of set-up object. The package that stores the kind implements this. Its methods read the
 * database, and block.
 */
public interface SetupSource {
    SetupKind kind();

    /** All stored objects of this kind, in any order, with their secrets hidden. */
    List<SetupObject> export();

    /** A planner for the documents of one manifest. */
    Planner planner();

    interface Planner {
        /**
         * Changes nothing.
         *
         * @param root the whole document
         * @throws InvalidField if the document is wrong
         */
        Step plan(SetupDocument document, Field root);
    }

    /**
     * The change from the stored object to what a document says. Both objects hold their secrets, so they may be
     * compared but not shown.
     *
     * @param before null if the object is new
     */
    record Step(@Nullable SetupObject before, SetupObject after, Consumer<ControlPlane> write) {}
}
