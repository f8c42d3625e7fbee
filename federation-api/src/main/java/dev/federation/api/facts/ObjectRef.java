package dev.federation.api.facts;

/** An object of a bundle, in the bundle's namespace. */
public record ObjectRef(String apiVersion, String kind, String name) {
    /** As in {@code Pod} or {@code Deployment.apps}. */
    public String groupKind() {
        int slash = apiVersion.indexOf('/');
        return slash < 0 ? kind : kind + "." + apiVersion.substring(0, slash);
    }

    /** As in {@code apps/v1 Deployment}. */
    public String type() {
        return apiVersion + " " + kind;
    }

    /** The object's identity, which is the same in every API version, as in {@code Deployment.apps/web}. */
    public String id() {
        return groupKind() + "/" + name;
    }

    public boolean isNamespace() {
        return groupKind().equals(NamespaceFact.KIND);
    }

    @Override
    public String toString() {
        return kind + " " + name;
    }
}
