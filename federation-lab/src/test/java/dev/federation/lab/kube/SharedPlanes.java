package dev.federation.lab.kube;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Two control planes for all the tests of a run, each started on first use. Put {@code @ExtendWith(SharedPlanes.class)}
 * on the class, and {@link KubeControlPlane#reset()} a plane before using it.
 */
public final class SharedPlanes implements BeforeAllCallback {
    private static final Map<String, KubeControlPlane> PLANES = new ConcurrentHashMap<>();
    private static KubePrograms programs;
    private static String unavailable;

    public static KubeControlPlane east() {
        return plane("east");
    }

    public static KubeControlPlane west() {
        return plane("west");
    }

    /** One that is not shared, for the caller to close. */
    public static KubeControlPlane another(String name, String... apiServerFlags) {
        requireNonNull(programs, "the test class lacks @ExtendWith(SharedPlanes.class)");
        return KubeControlPlane.start(name, programs, Path.of("target/logs", name), apiServerFlags);
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        if (programs == null && unavailable == null) {
            try {
                programs = KubePrograms.find(System.getenv(), System.err::println);
            } catch (KubePrograms.Unavailable e) {
                unavailable = e.getMessage();
            }
        }
        if (unavailable != null) {
            if ("true".equals(System.getenv("CI"))) {
                throw new IllegalStateException("With CI=true no test may be skipped. " + unavailable);
            }
            System.err.println("!!! SKIPPING " + context.getDisplayName() + " !!! " + unavailable);
            Assumptions.abort(unavailable);
        }
        AutoCloseable closeAll = () -> PLANES.values().forEach(KubeControlPlane::close);
        context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(SharedPlanes.class, key -> closeAll);
    }

    private static KubeControlPlane plane(String name) {
        return PLANES.computeIfAbsent(name, SharedPlanes::another);
    }
}
