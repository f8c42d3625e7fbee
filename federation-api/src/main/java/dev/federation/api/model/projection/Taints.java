package dev.federation.api.model.projection;

import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import dev.federation.api.json.Field;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads and checks the taints and tolerations that a user wrote. An absent list is empty. */
public final class Taints {
    private static final Set<String> EFFECTS = Set.of(Taint.NO_SCHEDULE, Taint.PREFER_NO_SCHEDULE, Taint.NO_EXECUTE);

    private Taints() {}

    public static List<Taint> read(Field list) {
        List<Taint> taints = new ArrayList<>();
        Set<List<String>> keysAndEffects = new HashSet<>();
        for (Field item : list.items()) {
            item.only("key", "value", "effect", "timeAdded");
            Taint taint = new Taint(
                    item.get("key").checked(Names::labelKeyProblem).text(),
                    item.get("value").checked(Names::labelValueProblem).text(""),
                    effect(item.get("effect")));
            if (!keysAndEffects.add(List.of(taint.key(), taint.effect()))) {
                throw item.invalid("an earlier taint has the same key and effect");
            }
            taints.add(taint);
        }
        return List.copyOf(taints);
    }

    public static List<Toleration> readTolerations(Field list) {
        return list.items().stream().map(Taints::toleration).toList();
    }

    private static Toleration toleration(Field item) {
        Field key = item.get("key");
        Field value = item.get("value");
        Field operator = item.get("operator");
        boolean exists = switch (operator.text("")) {
            case "Exists" -> true;
            case "Equal", "" -> false;
            default -> throw operator.invalid("must be Equal or Exists");
        };
        if (!key.text("").isEmpty()) {
            key.checked(Names::labelKeyProblem);
        } else if (!exists) {
            throw operator.invalid("must be Exists when there is no key");
        }
        if (exists && !value.text("").isEmpty()) {
            throw value.invalid("must be empty when the operator is Exists");
        }
        return new Toleration(
                key.text(""),
                exists ? null : value.checked(Names::labelValueProblem).text(""),
                item.get("effect").text("").isEmpty() ? "" : effect(item.get("effect")));
    }

    private static String effect(Field effect) {
        if (!EFFECTS.contains(effect.text())) {
            throw effect.invalid(Excerpt.quoted(effect.text()) + " is not NoSchedule, PreferNoSchedule or NoExecute");
        }
        return effect.text();
    }
}
