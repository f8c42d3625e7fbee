package dev.federation.server.http.limits;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A pool of request slots or bytes that no tenant can use up. Each token has a fixed share. The sign-ins of one OIDC
 * rule, and the tokens of one namespace, together get a fraction of what all others leave, so some is always left for
 * the next tenant. A tenant that holds nothing may take any amount that is free. Privileged tenants may overdraw the
 * pool by an eighth.
 */
public final class FairSharePool {
    private static final double FOR_SIGN_INS = 2.0 / 3;
    private static final double FOR_A_NAMESPACE = 3.0 / 4;

    private final long capacity;
    private final long perToken;
    private final Map<Holder, Long> held = new HashMap<>();
    private long total;

    /** The kinds of share, and the pool as a whole. */
    public enum Scope {
        TOKEN,
        SIGN_INS,
        NAMESPACE,
        SERVER
    }

    /** The owner of a share: a token, an OIDC rule, a namespace, or the whole server. */
    public record Holder(Scope scope, String name) {
        /** As the subject of a sentence, in the singular. */
        public String describe() {
            return switch (scope) {
                case TOKEN -> "this token";
                case SIGN_INS -> "this token's OIDC rule";
                case NAMESPACE -> name.equals("*") ? "the group of tokens for all namespaces" : "namespace " + name;
                case SERVER -> "the server";
            };
        }
    }

    public FairSharePool(long capacity, long perToken) {
        this.capacity = capacity;
        this.perToken = perToken;
    }

    public long capacity() {
        return capacity;
    }

    /** Takes the amount and returns empty, or returns the holder whose share the amount would exceed. */
    public synchronized Optional<Holder> tryTake(Tenant tenant, long amount) {
        Optional<Holder> full = refusal(tenant, amount);
        if (full.isEmpty()) {
            take(tenant, amount);
        }
        return full;
    }

    /** Takes the new amount in place of the old one. If that is refused, the old one has been given back. */
    public synchronized Optional<Holder> tryReplace(Tenant tenant, long oldAmount, long newAmount) {
        giveBack(tenant, oldAmount);
        return tryTake(tenant, newAmount);
    }

    /** The holder whose share the amount would exceed, if any. */
    public synchronized Optional<Holder> refusal(Tenant tenant, long amount) {
        List<Holder> holders = holders(tenant);
        Optional<Holder> full =
                holders.stream().filter(holder -> wouldExceed(holder, amount)).findFirst();
        boolean fits = total + amount <= capacity + (tenant.privileged() ? capacity / 8 : 0);
        return fits || full.filter(holder -> holder.scope() == Scope.TOKEN).isPresent()
                ? full
                : Optional.of(new Holder(Scope.SERVER, ""));
    }

    /** Takes the amount whatever the limits, for memory that is in use already. */
    public synchronized void take(Tenant tenant, long amount) {
        total += amount;
        for (Holder holder : holders(tenant)) {
            held.compute(holder, (unused, before) -> {
                long after = (before == null ? 0 : before) + amount;
                return after == 0 ? null : after;
            });
        }
    }

    public void giveBack(Tenant tenant, long amount) {
        take(tenant, -amount);
    }

    private boolean wouldExceed(Holder holder, long amount) {
        long has = held.getOrDefault(holder, 0L);
        double leftByOthers = (double) (capacity - (total - has));
        double most = holder.scope() == Scope.TOKEN
                ? (double) perToken
                : Math.ceil(leftByOthers * Math.max(fraction(holder), (double) perToken / (double) capacity));
        return has > 0 && (double) (has + amount) > most;
    }

    private static double fraction(Holder group) {
        return group.scope() == Scope.SIGN_INS ? FOR_SIGN_INS : FOR_A_NAMESPACE;
    }

    private static List<Holder> holders(Tenant tenant) {
        List<Holder> holders = new ArrayList<>();
        Optional.ofNullable(tenant.token()).ifPresent(token -> holders.add(new Holder(Scope.TOKEN, token)));
        Optional.ofNullable(tenant.oidcGroup()).ifPresent(rule -> holders.add(new Holder(Scope.SIGN_INS, rule)));
        tenant.namespaces().forEach(namespace -> holders.add(new Holder(Scope.NAMESPACE, namespace)));
        return holders;
    }
}
