package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import tools.jackson.databind.node.ObjectNode;

/** One object, with the user's document as written: unknown fields and empty maps included. */
public record BundleObject(ObjectRef ref, ObjectNode document) {}
