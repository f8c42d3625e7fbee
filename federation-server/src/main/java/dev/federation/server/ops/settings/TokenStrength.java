package dev.federation.server.ops.settings;

import java.util.Optional;
import java.util.stream.IntStream;

/** Finds tokens that are plainly too easy to guess. A token that passes is not necessarily random. */
final class TokenStrength {
    private static final int MIN_LENGTH = 20;
    private static final int MIN_DIFFERENT_CHARACTERS = 5;

    /**
     * Counts distinct runs of three characters. A repeated word of ten letters has ten, and twenty random digits have
     * about eighteen.
     */
    private static final int MIN_DIFFERENT_TRIPLES = 12;

    private TokenStrength() {}

    /** What is wrong with the token, in words that reveal nothing of it. */
    static Optional<String> weakness(String token) {
        if (token.length() < MIN_LENGTH) {
            return Optional.of("it has fewer than " + MIN_LENGTH + " characters");
        }
        long triples = IntStream.rangeClosed(3, token.length())
                .mapToObj(end -> token.substring(end - 3, end))
                .distinct()
                .count();
        boolean countsUpOrDown =
                IntStream.range(1, token.length()).allMatch(i -> Math.abs(token.charAt(i) - token.charAt(i - 1)) <= 1);
        return token.chars().distinct().count() < MIN_DIFFERENT_CHARACTERS
                        || triples < MIN_DIFFERENT_TRIPLES
                        || countsUpOrDown
                ? Optional.of("it has too little variety")
                : Optional.empty();
    }
}
