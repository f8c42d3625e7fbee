package dev.federation.api.label;

import static dev.federation.api.Documents.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorsTest {
    private static final Map<String, String> LABELS = Map.of("env", "prod", "a.io/size", "8", "blank", "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '' | true
            env=prod | true
            env == prod , a.io/size | true
            env=prod,gpu | false
            env!=prod | false
            gpu!=yes | true
            env in (dev, prod) | true
            env notin(dev,prod),blank | false
            ! gpu | true
            blank= | true
            blank in () | true
            a.io/size>7,a.io/size<9 | true
            a.io/size>8 | false
            """)
    void selectsAsKubectlDoes(String text, boolean matches) {
        LabelSelector selector = Selectors.parse(text);

        assertThat(selector.matches(LABELS)).isEqualTo(matches);
        assertThat(Selectors.parse(Selectors.format(selector))).isEqualTo(selector);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "env=a,",
                ",",
                "=a",
                "env=a b",
                "env===a",
                "env in a",
                "env in (a",
                "!env=a",
                "a>b",
                "env:a",
                "a=b/c"
            })
    void whatIsNoSelectorIsRefused(String text) {
        assertThatThrownBy(() -> Selectors.parse(text)).isExactlyInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void labelsAndExpressionsMustAllHold() {
        LabelSelector selector = Selectors.read(
                field("{matchLabels: {env: prod}, matchExpressions: [{key: gpu, operator: DoesNotExist}]}"));

        assertThat(Selectors.format(selector)).isEqualTo("env=prod,!gpu");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {env: prod} | env: unknown field
            {matchLabels: {gpu: true}} | matchLabels.gpu: must be a string
            {matchLabels: {a b: c}} | matchLabels[a b]: is no label key
            {matchExpressions: [{operator: Exists}]} | matchExpressions[0].key: is required
            {matchExpressions: [{key: a, operator: in}]} | matchExpressions[0].operator: "in" is not In
            {matchExpressions: [{key: a, operator: In}]} | matchExpressions[0].values: the operator In takes
            {matchExpressions: [{key: a, operator: Exists, values: [b]}]} | matchExpressions[0].values: the operator
            {matchExpressions: [{key: a, operator: Gt, values: ['1']}]} | matchExpressions[0].operator: Gt and Lt
            """)
    void aWrongSelectorIsNamedByItsField(String yaml, String message) {
        assertThatThrownBy(() -> Selectors.read(field(yaml))).hasMessageStartingWith(message);
    }

    @Property(seed = "4", tries = 5000)
    void anyTextIsRefusedOrReadsBackTheSame(
            @ForAll @Chars({'a', '1', '=', '!', ',', ' ', '(', ')', '>'}) @StringLength(max = 7) String text) {
        LabelSelector selector;
        try {
            selector = Selectors.parse(text);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).isExactlyInstanceOf(IllegalArgumentException.class);
            return;
        }
        assertThat(Selectors.parse(Selectors.format(selector))).isEqualTo(selector);
    }
}
