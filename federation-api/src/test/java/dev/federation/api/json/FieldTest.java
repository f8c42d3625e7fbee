package dev.federation.api.json;

import static dev.federation.api.Documents.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FieldTest {
    @Test
    void absentAndNullFieldsGiveTheDefaults() {
        Field document = field("{a: null}");

        assertThat(document.get("a").present()).isFalse();
        assertThat(document.get("a").get("b").text("none")).isEqualTo("none");
        assertThat(document.get("b").bool(true)).isTrue();
        assertThat(document.get("b").integer(7)).isEqualTo(7);
        assertThat(document.get("a").items()).isEmpty();
        assertThat(document.get("a").textMap()).isEmpty();
        assertThatThrownBy(() -> document.get("a").text()).hasMessage("a: is required");
    }

    @Test
    void aWrongTypeIsNamedByItsPathAndNotByItsValue() {
        Field item = field("{spec: {list: [{}, {a.io/b: 1234, c: hunter2}]}}")
                .get("spec")
                .get("list")
                .items()
                .get(1);

        assertThatThrownBy(item::textMap)
                .hasMessage("spec.list[1][a.io/b]: must be a string, not a number; put it in quotes");
        assertThatThrownBy(() -> item.get("c").get("d")).hasMessage("spec.list[1].c: must be an object, not a string");
        assertThatThrownBy(() -> item.get("c").bool(false))
                .hasMessage("spec.list[1].c: must be true or false, not a string");
        assertThatThrownBy(item::items).hasMessage("spec.list[1]: must be a list, not an object");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.5", "2147483648", "-2147483649", "99999999999999999999999", "'3'", "true"})
    void anIntegerIsNeverRoundedWrappedOrConverted(String value) {
        assertThatThrownBy(() -> field("{a: " + value + "}").get("a").integer(0))
                .hasMessageStartingWith("a: must be a whole number");
    }

    @Test
    void anUnknownFieldIsAnErrorThatListsTheKnownOnes() {
        assertThatThrownBy(() -> field("{lables: {}}").only("labels", "taints"))
                .hasMessage("lables: unknown field; the known ones are labels, taints");
    }
}
