package dev.federation.api.manifest.validate;

import dev.federation.api.facts.HookEvent;
import dev.federation.api.json.Field;
import dev.federation.api.text.Excerpt;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the annotations that make an object a hook of Helm or Argo CD. */
public final class HookAnnotations {
    private static final String HELM = "helm.sh/hook";
    private static final String ARGO = "argocd.argoproj.io/hook";
    private static final Set<String> ARGO_OUTSIDE_A_SYNC = Set.of("predelete", "postdelete", "syncfail", "skip");
    private static final Map<String, HookEvent> HELM_EVENTS = Map.of(
            "pre-install",
            HookEvent.INSTALL,
            "post-install",
            HookEvent.INSTALL,
            "pre-upgrade",
            HookEvent.UPGRADE,
            "post-upgrade",
            HookEvent.UPGRADE,
            "pre-rollback",
            HookEvent.ROLLBACK,
            "post-rollback",
            HookEvent.ROLLBACK);

    private HookAnnotations() {}

    /**
     * The events at which the object is sent to a cluster. An object that is not a Helm hook is sent at every event.
     */
    public static Set<HookEvent> events(Field object) {
        List<String> hooks = named(object, HELM);
        return hooks.isEmpty()
                ? Set.of(HookEvent.values())
                : hooks.stream()
                        .flatMap(hook -> Stream.ofNullable(HELM_EVENTS.get(hook)))
                        .collect(Collectors.toUnmodifiableSet());
    }

    /**
     * The reason to leave the object out of its bundle, if it is a hook that runs at neither an install nor an upgrade.
     */
    public static Optional<String> whySkipped(Field object) {
        List<String> helm = named(object, HELM);
        if (helm.isEmpty()) {
            List<String> argo = named(object, ARGO);
            return !argo.isEmpty() && ARGO_OUTSIDE_A_SYNC.containsAll(argo)
                    ? Optional.of("it is an Argo CD " + listed(argo) + " hook")
                    : Optional.empty();
        }
        Set<HookEvent> events = events(object);
        return events.contains(HookEvent.INSTALL) || events.contains(HookEvent.UPGRADE)
                ? Optional.empty()
                : Optional.of(
                        helm.stream()
                                        .allMatch(name ->
                                                name.matches("(pre|post)-(delete|rollback)|test(-success|-failure)?"))
                                ? "it is a Helm " + listed(helm) + " hook"
                                : "Helm has no hook " + listed(helm));
    }

    private static List<String> named(Field object, String annotation) {
        String text = object.get("metadata").get("annotations").get(annotation).text("");
        return Stream.of(text.toLowerCase(Locale.ROOT).split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    private static String listed(List<String> hooks) {
        return Excerpt.of(String.join(", ", hooks), 100);
    }
}
