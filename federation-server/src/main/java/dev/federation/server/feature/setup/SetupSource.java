package dev.federation.server.feature.setup;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.SetupKind;
import dev.federation.server.core.engine.ControlPlane;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One kind of the fleet's set-up, from the package that stores it. Its methods read the database, and block. */
public interface SetupSource {
    SetupKind kind();

    /** All that are stored, in any order, with their secrets hidden. */
    List<SetupObject> export();

    /** For the documents of one manifest. */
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
     * The way from what is stored to what a document says. Both sides have their secrets, and are only compared.
     *
     * @param before null if the object is new
     */
    record Step(@Nullable SetupObject before, SetupObject after, Consumer<ControlPlane> write) {}
}
