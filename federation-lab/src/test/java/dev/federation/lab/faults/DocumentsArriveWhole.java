package dev.federation.lab.faults;

import tools.jackson.databind.JsonNode;

/** The member holds every field of the user's document, unknown ones included. */
final class DocumentsArriveWhole extends Promise {
    DocumentsArriveWhole(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.isDelegated()
                && !holds(object.tree(), world.users.document(object.metadata().digest()))) {
            throw broken(object + " in " + site.name + " lacks something that its user wrote: " + object.tree());
        }
    }

    private static boolean holds(JsonNode stored, JsonNode written) {
        return written.isObject()
                ? written.propertyStream().allMatch(field -> holds(stored.path(field.getKey()), field.getValue()))
                : written.equals(stored);
    }
}
