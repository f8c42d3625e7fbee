package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.facts.Taint;
import dev.federation.api.rest.ClusterView;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtNewMethod;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReleasedJavaApiTest {
    private static final String FILE = "federation-api.jar";

    @TempDir
    static Path folder;

    private static Map<String, byte[]> classes;
    private static Path today;

    @BeforeAll
    static void collect() throws IOException {
        classes = JavaApi.classes();
        today = JavaApi.write(classes, folder.resolve(FILE));
        Release.recordIfAsked(release -> JavaApi.write(classes, release.file(FILE)));
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void aProgramWrittenAgainstAReleaseStillCompilesAndLinks(Release release) {
        assertThat(JavaApi.breaks(release.file(FILE), today))
                .as("breaks since %s", release)
                .isEmpty();
    }

    @Test
    void aRemovalIsABreakAlsoInATypeThatTheApiOnlyNames() throws Exception {
        assertThat(breaksAfter(FederationClient.class, type -> type.removeMethod(type.getDeclaredMethod("tokens"))))
                .containsExactly(FederationClient.class.getName() + ".tokens: METHOD_REMOVED");
        assertThat(breaksAfter(Taint.class, type -> type.removeMethod(type.getDeclaredMethod("key"))))
                .hasSize(1);
        assertThat(breaksAfter(TokenRequest.class, ReleasedJavaApiTest::growConstructor))
                .containsExactly(TokenRequest.class.getName() + ": CONSTRUCTOR_REMOVED");
    }

    @Test
    void aNewMethodOrANewFieldOfAReplyIsNone() throws Exception {
        assertThat(breaksAfter(
                        FederationClient.class,
                        type -> type.addMethod(CtNewMethod.make("public void more() {}", type))))
                .isEmpty();
        assertThat(breaksAfter(ClusterView.class, ReleasedJavaApiTest::growConstructor))
                .isEmpty();
    }

    private static void growConstructor(CtClass type) throws Exception {
        type.getConstructors()[0].addParameter(CtClass.charType);
    }

    private static List<String> breaksAfter(Class<?> original, ThrowingConsumer<CtClass> change) throws Exception {
        CtClass type = new ClassPool(true).makeClass(new ByteArrayInputStream(classes.get(original.getName())));
        change.accept(type);
        Map<String, byte[]> changed = new TreeMap<>(classes);
        changed.put(original.getName(), type.toBytecode());
        return JavaApi.breaks(today, JavaApi.write(changed, folder.resolve(original.getSimpleName() + ".jar")));
    }
}
