package dev.federation.server.store.formats;

import dev.federation.api.wire.Report;

/** Why an agent could not apply an order. */
record StoredRefusal(String reason, String message, boolean everywhere) {

    static StoredRefusal of(Report.Refusal refusal) {
        return new StoredRefusal(refusal.reason(), refusal.message(), refusal.everywhere());
    }

    Report.Refusal toDomain() {
        return new Report.Refusal(reason, message, everywhere);
    }
}
