package dev.federation.lab.simulation;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The member holds every field of the user's document, unknown ones included, under its own overrides. */
final class DocumentsArriveWhole extends Promise {
    DocumentsArriveWhole(Simulation world) {
        super(world);
    }

    /** A share of replicas takes the place of the number that was written. */
    static boolean isWhole(Simulation world, RealObject object) {
        String digest = object.metadata().digest();
        ObjectNode written = world.users.document(digest);
        String share = digest.substring(RealObject.ofDocument(digest).length());
        if (object.isService() && !share.isEmpty()) {
            written = written.deepCopy();
            written.withObjectProperty("spec").put("replicas", Integer.parseInt(share.substring(1)));
        }
        return holds(object.tree(), written);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        // The agent sets a StatefulSet's retention policy to Retain before it removes it. Settlement sees to the rest.
        boolean retained = object.tree()
                .at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                .asString("")
                .equals("Retain");
        if (object.isDelegated() && !site.wasEdited(object) && !retained && !isWhole(world, object)) {
            throw broken(object + " in " + site.name + " lacks something that its user wrote: " + object.tree());
        }
        if (object.isDelegated()
                && world.users
                        .document(object.metadata().digest())
                        .path(Bundles.OVERRIDDEN_IN)
                        .asString("")
                        .equals(site.name)) {
            throw broken(object + " in " + site.name + " lacks its override");
        }
    }

    private static boolean holds(JsonNode stored, JsonNode written) {
        return written.isObject()
                ? written.propertyStream().allMatch(field -> holds(stored.path(field.getKey()), field.getValue()))
                : written.equals(stored);
    }
}
