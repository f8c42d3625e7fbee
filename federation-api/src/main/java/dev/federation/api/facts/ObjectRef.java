package dev.federation.api.facts;

import org.jspecify.annotations.Nullable;

/**
 * An object of a bundle.
 *
 * @param otherNamespace null for an object in its workload's own namespace, so that each object has one reference. It
 *     cannot be called {@code namespace}: in JSON that key is {@link #isNamespace()}, as release 0.1.0 writes it
 */
public record ObjectRef(
        String apiVersion,
        String kind,
        String name,
        @Nullable String otherNamespace) {
    /** For an object in its workload's own namespace. */
    public ObjectRef(String apiVersion, String kind, String name) {
        this(apiVersion, kind, name, null);
    }

    public ObjectRef withOtherNamespace(@Nullable String namespace) {
        return new ObjectRef(apiVersion, kind, name, namespace);
    }

    /** The same kind and name, for use where the namespace is given apart. */
    public ObjectRef withoutNamespace() {
        return otherNamespace == null ? this : withOtherNamespace(null);
    }

    /** The namespace that the object is in. */
    public String namespaceOr(String workloadNamespace) {
        return otherNamespace == null ? workloadNamespace : otherNamespace;
    }

    /** As in {@code Pod} or {@code Deployment.apps}. */
    public String groupKind() {
        int slash = apiVersion.indexOf('/');
        return slash < 0 ? kind : kind + "." + apiVersion.substring(0, slash);
    }

    /** As in {@code apps/v1 Deployment}. */
    public String type() {
        return apiVersion + " " + kind;
    }

    /**
     * The object's identity within its workload, which is the same in every API version: {@code Deployment.apps/web},
     * or {@code Deployment.apps/shop/web} in another namespace.
     */
    public String id() {
        return groupKind() + "/" + qualifiedName();
    }

    public boolean isNamespace() {
        return groupKind().equals(NamespaceFact.KIND);
    }

    @Override
    public String toString() {
        return kind + " " + qualifiedName();
    }

    private String qualifiedName() {
        return otherNamespace == null ? name : otherNamespace + "/" + name;
    }
}
