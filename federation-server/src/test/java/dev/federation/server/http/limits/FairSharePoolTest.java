package dev.federation.server.http.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairSharePoolTest {
    private final FairSharePool shares = new FairSharePool(120, 60);

    @Test
    void aTokenGetsItsShareAndGetsItAgainOnceItHasGivenBack() {
        assertThat(fill(i -> token("one", "ci"))).isEqualTo(60);
        shares.giveBack(token("one", "ci"), 60);
        assertThat(fill(i -> token("one", "ci"))).isEqualTo(60);
    }

    @Test
    void manyTokensOfOneNamespaceLeaveSomeForTheNextNamespace() {
        assertThat(fill(i -> token("a" + i, "a"))).isEqualTo(90);
        assertThat(fill(i -> token("b" + i, "b"))).isEqualTo(23);
        assertThat(fill(i -> token("c" + i, "c"))).isEqualTo(6);
    }

    @Test
    void manySubjectsOfOneOidcRuleLeaveSomeForTheirOwnNamespace() {
        assertThat(fill(i -> new Tenant("branch " + i, "github", Set.of("ci"), false)))
                .isEqualTo(80);
        assertThat(fill(i -> token("stored", "ci"))).isEqualTo(10);
    }

    @Test
    void oneTokenOfManyNamespacesLeavesSomeInEach() {
        assertThat(fill(i -> token("wide", "a", "b"))).isEqualTo(60);
        assertThat(fill(i -> token("narrow", "b"))).isEqualTo(30);
    }

    @Test
    void anAdminGetsInWhenThePoolIsEmpty() {
        assertThat(fill(i -> token("t" + i, "n" + i))).isEqualTo(120);
        assertThat(fill(i -> new Tenant("admin", null, Set.of(), true))).isEqualTo(15);
    }

    private long fill(IntFunction<Tenant> tenants) {
        return IntStream.range(0, 1000)
                .filter(i -> shares.tryTake(tenants.apply(i), 1).isEmpty())
                .count();
    }

    private static Tenant token(String name, String... namespaces) {
        return new Tenant(name, null, Set.of(namespaces), false);
    }
}
