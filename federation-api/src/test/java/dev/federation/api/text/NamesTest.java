package dev.federation.api.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # text, DNS label, subdomain, label key, label value
            web-1, true, true, true, true
            a.b, false, true, true, true
            A_b, false, false, true, true
            a.io/B, false, false, true, false
            '', false, false, false, true
            a..b, false, false, true, true
            -a, false, false, false, false
            /a, false, false, false, false
            a/b/c, false, false, false, false
            é, false, false, false, false
            """)
    void eachRuleTakesItsOwnNames(String text, boolean label, boolean subdomain, boolean key, boolean value) {
        assertThat(Names.dnsLabelProblem(text).isEmpty()).isEqualTo(label);
        assertThat(Names.dnsSubdomainProblem(text).isEmpty()).isEqualTo(subdomain);
        assertThat(Names.labelKeyProblem(text).isEmpty()).isEqualTo(key);
        assertThat(Names.labelValueProblem(text).isEmpty()).isEqualTo(value);
    }

    @Test
    void lengthsEndAt63And253() {
        assertThat(Names.dnsLabelProblem("a".repeat(63))).isEmpty();
        assertThat(Names.dnsLabelProblem("a".repeat(64))).isPresent();
        assertThat(Names.dnsSubdomainProblem("a".repeat(253))).isEmpty();
        assertThat(Names.dnsSubdomainProblem("a".repeat(254))).isPresent();
    }

    @Test
    void aProblemStaysOnOneLine() {
        assertThat(Names.dnsLabelProblem("a\n").orElseThrow()).startsWith("\"a<U+000A>\" must");
    }
}
