package dev.federation.server.http.limits;

import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import java.util.Optional;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Lends each request memory for its body or a large reply, until it is answered. Small loans have a pool of their own,
 * so that large ones keep no ordinary request out. A token gets half of each pool, or one loan of any size.
 */
@Component
@Order(1)
public final class BodyMemory implements WebFilter {
    private static final String SETTING = " (federation.limits.body-memory)";
    private static final long SMALL_BYTES = 256 << 10;

    private final FairSharePool large;
    private final FairSharePool small;

    /** What one request has borrowed. */
    public final class Loan {
        private final ServerWebExchange exchange;
        private Tenant borrower;
        private FairSharePool pool = small;
        private long bytes;
        private boolean over;

        private Loan(ServerWebExchange exchange) {
            this.exchange = exchange;
            this.borrower = Tenant.of(exchange);
        }

        /**
         * Raises the loan to this size. Throws a 429 if other loans are in the way, or a 413 if the size exceeds the
         * whole pool.
         */
        public synchronized void raiseTo(long wantedBytes) {
            if (over || wantedBytes <= bytes) {
                return;
            }
            FairSharePool next = wantedBytes <= SMALL_BYTES ? small : large;
            if (wantedBytes > next.capacity()) {
                throw ApiProblem.tooLarge("the body takes more memory than the limit of " + limit() + SETTING);
            }
            if (!next.equals(pool)) {
                giveBack();
                pool = next;
            }
            if (bytes == 0) {
                // Look the tenant up again, since a check's callback is identified only in its route.
                borrower = Tenant.of(exchange);
            }
            Optional<FairSharePool.Holder> full = pool.tryReplace(borrower, bytes, wantedBytes);
            bytes = full.isEmpty() ? wantedBytes : 0;
            if (full.isPresent()) {
                throw ApiProblem.tooMany(refusal(full.get()) + SETTING);
            }
        }

        /** Raises the loan by this much, and throws as {@link #raiseTo} does. */
        public synchronized void raiseBy(long moreBytes) {
            raiseTo(bytes + moreBytes);
        }

        private synchronized void end() {
            over = true;
            giveBack();
        }

        private void giveBack() {
            if (bytes > 0) {
                pool.giveBack(borrower, bytes);
                bytes = 0;
            }
        }
    }

    BodyMemory(LimitSettings limits) {
        long largeBytes = limits.budget().bodyBytes();
        long smallBytes = Math.max(SMALL_BYTES, largeBytes / 4);
        large = new FairSharePool(largeBytes, largeBytes / 2);
        small = new FairSharePool(smallBytes, smallBytes / 2);
    }

    public static Loan loanOf(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(Loan.class.getName());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.using(
                () -> new Loan(exchange),
                loan -> {
                    exchange.getAttributes().put(Loan.class.getName(), loan);
                    return chain.filter(exchange);
                },
                Loan::end);
    }

    private String refusal(FairSharePool.Holder full) {
        return switch (full.scope()) {
            case TOKEN -> "this token's bodies would take more than half of the memory for bodies, which is the limit";
            case SERVER -> "other requests' bodies leave too little of the " + limit() + " for bodies";
            default -> full.describe() + " has used up its share of the " + limit() + " for bodies";
        };
    }

    private String limit() {
        return (large.capacity() >> 20) + " MiB";
    }
}
