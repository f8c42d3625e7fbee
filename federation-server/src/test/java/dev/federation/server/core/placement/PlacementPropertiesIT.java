package dev.federation.server.core.placement;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The full-length runs of the properties in {@link PlacementPropertiesTest}. */
class PlacementPropertiesIT {
    private final PlacementPropertiesTest properties = new PlacementPropertiesTest();

    @Property(tries = 40, seed = "2")
    void explainChoosesWhereASubmissionGoes(@ForAll long seed) {
        properties.explainChoosesWhereASubmissionGoes(seed);
    }

    @Property(tries = 80, seed = "3")
    void noOrderOfEventsCountsRoomTwiceOrNotAtAll(@ForAll long seed) {
        properties.noOrderOfEventsCountsRoomTwiceOrNotAtAll(seed);
    }
}
