package dev.federation.server.http.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.Page;
import dev.federation.server.http.problem.ApiProblem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagingTest {
    @Test
    void theLimitHasADefaultACapAndAFloor() {
        assertThat(Paging.of(null, null)).isEqualTo(new Paging(500, ""));
        assertThat(Paging.of(5001, "")).isEqualTo(new Paging(5000, ""));
        assertThat(Paging.of(1, null).limit()).isOne();
        assertThatThrownBy(() -> Paging.of(0, null))
                .isInstanceOfSatisfying(
                        ApiProblem.class,
                        problem -> assertThat(problem.status().value()).isEqualTo(422));
    }

    @Test
    void onlyARowBeyondTheLimitLeadsToAnotherPage() {
        Paging first = Paging.of(2, null);
        assertThat(first.page(List.of("a", "b"), row -> row).next()).isNull();

        Page<String> page = first.page(List.of("a", "ci/ü?", "z"), row -> row);
        assertThat(page.items()).containsExactly("a", "ci/ü?");
        assertThat(page.next()).matches("[\\w-]+");
        assertThat(Paging.of(2, page.next()).after()).isEqualTo("ci/ü?");
    }

    /** Not base64; base64 of other text; a well-formed token that holds NUL. */
    @ParameterizedTest
    @ValueSource(strings = {"!!", "nonsense", "djE6AA"})
    void aTokenThatNoPageGaveIsABadRequest(String token) {
        assertThatThrownBy(() -> Paging.of(null, token))
                .isInstanceOfSatisfying(
                        ApiProblem.class,
                        problem -> assertThat(problem.status().value()).isEqualTo(400));
    }
}
