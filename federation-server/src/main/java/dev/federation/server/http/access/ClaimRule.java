package dev.federation.server.http.access;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.text.Excerpt;
import dev.federation.server.ops.settings.StartupException;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.PatternMatchUtils;

/** Gives a role and namespaces to the ID tokens whose claims meet all its conditions. */
record ClaimRule(List<Condition> conditions, Role role, List<String> namespaces) {
    /**
     * Every token that reaches the rules has the right values for these claims, so a condition on them narrows nothing.
     */
    private static final Set<String> SAME_FOR_ALL = Set.of("iss", "aud");

    /** Issuers that anyone can use, each with the claims whose values start with the owner of the running code. */
    private static final Map<String, List<String>> OWNER_CLAIMS = Map.of(
            "token.actions.githubusercontent.com",
            List.of("repository", "repository_id", "repository_owner", "repository_owner_id", "workflow_ref", "sub"),
            "gitlab.com",
            List.of("project_path", "project_id", "namespace_path", "namespace_id", "sub"));

    /**
     * A {@code sub} that starts with its owner. Each repository chooses what its {@code sub} is made of, so anyone can
     * get one such as {@code environment:production}.
     */
    private static final Pattern OWNER_FIRST = Pattern.compile("(repo|repository(_owner)?(_id)?|project_(path|id)):.+");

    /** How GitHub starts {@code sub} for newer repositories: {@code repo:acme@123/shop@456}. No name there has an @. */
    private static final Pattern REPOSITORY_WITH_IDS =
            Pattern.compile("repo:(?<owner>[^@/:]+)@\\d+/(?<name>[^@/:]+)@\\d+(?<rest>:.*)?");

    record Written(
            @DefaultValue List<String> claims,
            @DefaultValue("") String role,
            @DefaultValue List<String> namespaces) {}

    /** @param pattern a value, in which {@code *} stands for any text */
    record Condition(String claim, String pattern) {
        /** A claim that is a list meets the condition if one of its items does. */
        boolean isMetBy(Map<String, Object> claims) {
            Object value = claims.get(claim);
            Stream<?> values = value instanceof Collection<?> list ? list.stream() : Stream.ofNullable(value);
            return Stream.concat(values, claim.equals("sub") ? subjectByName(claims).stream() : Stream.empty())
                    .filter(each -> each instanceof String || each instanceof Boolean || each instanceof Number)
                    .anyMatch(each -> PatternMatchUtils.simpleMatch(pattern, each.toString()));
        }

        private boolean narrows() {
            return !SAME_FOR_ALL.contains(claim) && pattern.chars().anyMatch(Character::isLetterOrDigit);
        }

        private boolean namesTheOwner() {
            return !pattern.split("/", 2)[0].contains("*")
                    && (!claim.equals("sub") || OWNER_FIRST.matcher(pattern).matches());
        }
    }

    static ClaimRule read(String setting, Written written, URI issuer) {
        List<Condition> conditions =
                written.claims().stream().map(text -> condition(setting, text)).toList();
        if (conditions.stream().noneMatch(Condition::narrows)) {
            throw new StartupException(setting + ".claims must have a condition such as repository=acme/shop,"
                    + " or anyone who can get a token from the issuer would be let in");
        }
        List<String> owners = OWNER_CLAIMS.get(issuer.getHost().toLowerCase(Locale.ROOT));
        if (owners != null
                && conditions.stream().noneMatch(each -> owners.contains(each.claim()) && each.namesTheOwner())) {
            throw new StartupException(setting + ".claims must name the owner, with no * before the first /, in one of "
                    + String.join(", ", owners) + ": anyone can get a token from " + issuer.getHost());
        }
        if (!List.of("admin", "submitter", "approver", "viewer").contains(written.role())) {
            throw new StartupException(setting + ".role must be admin, submitter, approver or viewer, not "
                    + Excerpt.quoted(written.role()));
        }
        try {
            TokenGrant grant = TokenGrant.read(Field.of(
                    Json.MAPPER.valueToTree(Map.of("role", written.role(), "namespaces", written.namespaces()))));
            return new ClaimRule(conditions, grant.role(), grant.namespaces());
        } catch (InvalidField invalid) {
            throw new StartupException(setting + "." + invalid.getMessage(), invalid);
        }
    }

    /**
     * GitHub's {@code sub} without its ids, which is what a rule by name was written for. The {@code repository} claim
     * must agree, so that another issuer's subject is not taken apart because it looks the same.
     */
    private static Optional<String> subjectByName(Map<String, Object> claims) {
        Matcher parts = REPOSITORY_WITH_IDS.matcher(String.valueOf(claims.get("sub")));
        if (!parts.matches()) {
            return Optional.empty();
        }
        String repository = parts.group("owner") + "/" + parts.group("name");
        return repository.equals(claims.get("repository"))
                ? Optional.of("repo:" + repository + requireNonNullElse(parts.group("rest"), ""))
                : Optional.empty();
    }

    boolean matches(Map<String, Object> claims) {
        return conditions.stream().allMatch(condition -> condition.isMetBy(claims));
    }

    private static Condition condition(String setting, String text) {
        String[] parts = text.split("=", 2);
        if (parts.length < 2 || !parts[0].strip().matches("[^\\s!]+") || parts[1].isBlank()) {
            throw new StartupException(setting + ".claims takes claim=value, not " + Excerpt.quoted(text));
        }
        return new Condition(parts[0].strip(), parts[1].strip());
    }
}
