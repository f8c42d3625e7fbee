package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.labelled;
import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.GPU;
import static dev.federation.lab.e2e.differential.Vocabulary.HUGE_PAGES;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACES;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.NODE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.PRIORITY_CLASSES;
import static dev.federation.lab.e2e.differential.Vocabulary.RUNTIME_CLASSES;
import static dev.federation.lab.e2e.differential.Vocabulary.numbered;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** What admission goes by: RuntimeClasses, and each namespace's labels, LimitRange and quotas. */
record ChangingPolicies(Dice dice, KubeApi kube, RandomLabels labels) {
    static final String RUNTIMES = "/apis/node.k8s.io/v1/runtimeclasses";

    private static final List<String> QUOTAS = numbered("quota", 2);
    private static final List<String> COUNTS = List.of("pods", "count/pods");
    private static final List<String> AMOUNTS = List.of(
            "cpu",
            "memory",
            "requests.cpu",
            "requests.memory",
            "limits.cpu",
            "limits.memory",
            "ephemeral-storage",
            "requests.ephemeral-storage",
            "limits.ephemeral-storage",
            HUGE_PAGES,
            "requests." + HUGE_PAGES,
            "requests." + GPU,
            "pods",
            "count/pods");

    static String limitRangesIn(String namespace) {
        return "/api/v1/namespaces/" + namespace + "/limitranges";
    }

    static String quotasIn(String namespace) {
        return "/api/v1/namespaces/" + namespace + "/resourcequotas";
    }

    /** With two LimitRanges in a namespace, which default wins is left to chance, so there is one at most. */
    void change() {
        for (String name : RUNTIME_CLASSES) {
            kube.replace(RUNTIMES, name, dice.maybe(90, runtimeClass(name)));
        }
        for (String namespace : NAMESPACES) {
            kube.update(
                    "/api/v1/namespaces/" + namespace, labelled(named(namespace), labels.labels(NAMESPACE_LABELS, 80)));
            kube.replace(limitRangesIn(namespace), "range", dice.maybe(35, limitRange()));
            for (String name : QUOTAS) {
                kube.replace(quotasIn(namespace), name, dice.maybe(25, quota(name)));
            }
        }
    }

    List<String> namespacesWithQuotas() {
        return NAMESPACES.stream()
                .filter(namespace ->
                        !kube.get(quotasIn(namespace)).path("items").isEmpty())
                .toList();
    }

    void removeQuotas() {
        NAMESPACES.forEach(namespace -> kube.deleteAll(quotasIn(namespace)));
    }

    private ObjectNode runtimeClass(String name) {
        ObjectNode overhead = object("cpu", dice.maybe(80, "250m"), "memory", dice.maybe(60, "256Mi"));
        ObjectNode scheduling = object(
                "nodeSelector", dice.maybe(40, labels.oneLabel(NODE_LABELS)),
                "tolerations", dice.maybe(50, List.of(new RandomPods(dice).toleration())));
        return named(
                name,
                "handler",
                "runc",
                "overhead",
                dice.maybe(70, object("podFixed", overhead)),
                "scheduling",
                dice.maybe(70, scheduling));
    }

    private ObjectNode limitRange() {
        ObjectNode container = object(
                "type", "Container",
                "min", amounts(20, 0, 1),
                "defaultRequest", amounts(50, 1, 3),
                "default", amounts(50, 6, 11),
                "max", amounts(20, 11, 12));
        ObjectNode pod = object("type", "Pod", "min", amounts(20, 1, 3), "max", amounts(25, 11, 12));
        List<ObjectNode> items = dice.chance(65) ? List.of(container) : dice.someOf(2, List.of(container, pod));
        for (ObjectNode item : items) {
            String resource = dice.oneOf("cpu", "memory");
            // The API server refuses a ratio that the bounds leave no room for.
            if (dice.chance(20)
                    && !(item.path("min").has(resource) && item.path("max").has(resource))) {
                item.set("maxLimitRequestRatio", object(resource, dice.oneOf("1", "2", "2.5", "4", "10")));
            }
        }
        return named("range", "spec", object("limits", items));
    }

    private ObjectNode amounts(int percent, int fromStep, int toStep) {
        ObjectNode amounts = object();
        for (String resource : RandomResources.COMPUTE) {
            if (dice.chance(resource.equals("ephemeral-storage") ? percent / 3 : percent)) {
                amounts.put(resource, RandomResources.amount(resource, dice.between(fromStep, toStep)));
            }
        }
        return amounts;
    }

    /** The API server goes by the usage in the status, wherever that came from. */
    private ObjectNode quota(String name) {
        String scope = dice.oneOf(
                null,
                null,
                "BestEffort",
                "NotBestEffort",
                "Terminating",
                "NotTerminating",
                "PriorityClass",
                "CrossNamespacePodAffinity");
        List<String> allowed = scope == null ? AMOUNTS : scope.equals("BestEffort") ? COUNTS : scoped();
        ObjectNode hard = object();
        ObjectNode used = object();
        for (String entry : dice.someOf(3, allowed)) {
            boolean counted = COUNTS.contains(entry) || entry.endsWith(GPU);
            hard.put(entry, counted ? dice.oneOf("1", "2", "3") : RandomResources.amount(entry, dice.between(8, 12)));
            used.put(entry, counted ? dice.oneOf("0", "1", "2") : RandomResources.amount(entry, dice.between(0, 9)));
        }
        ObjectNode spec = object("hard", hard);
        if (scope != null) {
            spec.setAll(dice.chance(50) ? object("scopes", List.of(scope)) : scopeSelector(scope));
        }
        return named(name, "spec", spec, "status", object("hard", hard, "used", used));
    }

    /** The entries that a quota with a scope may have. */
    private static List<String> scoped() {
        return AMOUNTS.stream()
                .filter(entry -> !entry.endsWith("storage") && !entry.endsWith(HUGE_PAGES))
                .toList();
    }

    private ObjectNode scopeSelector(String scope) {
        String operator =
                scope.equals("PriorityClass") ? dice.oneOf("In", "NotIn", "Exists", "DoesNotExist") : "Exists";
        ObjectNode expression = object(
                "scopeName", scope,
                "operator", operator,
                "values", operator.endsWith("In") ? dice.someOf(1, PRIORITY_CLASSES) : null);
        return object("scopeSelector", object("matchExpressions", List.of(expression)));
    }
}
