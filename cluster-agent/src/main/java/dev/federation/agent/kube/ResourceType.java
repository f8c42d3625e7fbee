package dev.federation.agent.kube;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.util.Locale;

/** A kind of object, with the plural under which the API server serves it. */
public record ResourceType(String apiVersion, String kind, String plural) {
    public static final ResourceType NAMESPACE = new ResourceType("v1", "Namespace", "namespaces");
    public static final ResourceType SERVICE_ACCOUNT = new ResourceType("v1", "ServiceAccount", "serviceaccounts");
    public static final ResourceType EVENT = new ResourceType("v1", "Event", "events");
    public static final ResourceType POD = of(RunnableKind.POD);

    public static ResourceType of(RunnableKind runnable) {
        ObjectRef ref = runnable.named("");
        return new ResourceType(ref.apiVersion(), ref.kind(), ref.kind().toLowerCase(Locale.ROOT) + "s");
    }
}
