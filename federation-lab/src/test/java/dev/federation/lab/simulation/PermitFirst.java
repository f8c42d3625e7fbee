package dev.federation.lab.simulation;

import dev.federation.agent.cache.ObservedMetadata;

/** No object of a gated revision reaches a member unless its approver has said yes in time. */
final class PermitFirst extends Promise {
    PermitFirst(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        ObservedMetadata metadata = object.metadata();
        if (object.isDelegated()
                && !world.users.mayStart(new Users.Run(metadata.attempt().workload(), metadata.digest()))) {
            throw broken(object + " is in " + site.name + " without a permit");
        }
    }
}
