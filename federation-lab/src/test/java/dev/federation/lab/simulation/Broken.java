package dev.federation.lab.simulation;

/** A promise was broken. It is no {@code RuntimeException}, so that no code under test catches it. */
final class Broken extends AssertionError {
    private static final long serialVersionUID = 1;

    final String promise;

    Broken(String promise, String how) {
        super(how);
        this.promise = promise;
    }
}
