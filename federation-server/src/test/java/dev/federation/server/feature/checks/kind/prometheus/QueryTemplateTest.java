package dev.federation.server.feature.checks.kind.prometheus;

import static dev.federation.server.feature.checks.kind.RunningCheck.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTemplateTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '§', textBlock = """
            up{a="{{namespace}}/{{name}}", b!='{{revision}}'} ; -      ; up{a="shop/web", b!='7'}
            up{a="{{labels.x}}"}                              ; "'\\   ; up{a="\\"'\\\\"}
            up{a='{{labels.x}}'}                              ; "'     ; up{a='"\\''}
            up{a="{{labels.x}}"}                              ; §a\nb§ ; up{a="a\\x0ab"}
            up{a="{{labels.x}}"}                              ; {{name}} ; up{a="{{name}}"}
            up{a =~ "{{labels.x}}-.*"}                        ; v1.*   ; up{a =~ "(?:v1\\\\.\\\\*)-.*"}
            up{a!~"{{cluster}}"}                              ; -      ; up{a!~"(?:east)"}
            up{a="\\"#", b=`\\`, c="{{name}}"}                ; -      ; up{a="\\"#", b=`\\`, c="web"}
            §up{a=~ # it's =\n"{{name}}"}§                    ; -      ; §up{a=~ # it's =\n"(?:web)"}§
            """)
    void aValueIsEscapedForThePlaceWhereItStands(String query, String label, String filled) {
        assertThat(QueryTemplate.parse(query).fill(input(7, Map.of("x", label))))
                .isEqualTo(filled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '§', textBlock = """
            up > {{revision}}                           ; {{revision}} may stand only in the quoted value
            up{a="b"} or {{name}}                       ; may stand only
            up{a=`{{name}}`}                            ; may stand only
            §up # a="{{name}}"§                         ; may stand only
            label_replace(up, "a", "{{name}}", "", "")  ; may stand only
            up{a="{{ name }}"}                          ; unknown placeholder " name "
            up{a="{{name}}}                             ; opens at character 6 and never closes
            § §                                         ; must not be blank
            """)
    void aPlaceholderAnywhereElseIsRefused(String query, String cause) {
        assertThatThrownBy(() -> QueryTemplate.parse(query))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }
}
