package dev.federation.server.limits;

import dev.federation.server.problem.ApiProblem;
import dev.federation.server.settings.LimitSettings;
import java.util.HashMap;
import java.util.Map;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Lends each request memory for its body, until it is answered. Small bodies have a pool of their own, so that large
 * ones keep no ordinary request out. A borrower gets half of each pool, or one loan of any size.
 */
@Component
@Order(1)
public final class BodyMemory implements WebFilter {
    private static final String SETTING = " (federation.limits.body-memory)";
    private static final String BORROWER = BodyMemory.class.getName();
    private static final long SMALL_BYTES = 256 << 10;

    private final Pool large;
    private final Pool small;

    private final class Pool {
        final long sizeBytes;
        private final Map<String, Long> bytesByBorrower = new HashMap<>();
        private long lentBytes;

        Pool(long sizeBytes) {
            this.sizeBytes = sizeBytes;
        }

        /** Raises one loan from what it has to what it wants, or throws a 429. */
        synchronized void lend(String borrower, long hasBytes, long wantedBytes) {
            long otherLoans = bytesByBorrower.getOrDefault(borrower, 0L) - hasBytes;
            if (otherLoans > 0 && otherLoans + wantedBytes > sizeBytes / 2) {
                throw ApiProblem.tooMany(
                        "this token's bodies would take more than half of the memory for bodies, which is the limit"
                                + SETTING);
            }
            if (lentBytes - hasBytes + wantedBytes > sizeBytes) {
                throw ApiProblem.tooMany(
                        "other requests' bodies leave too little of the " + limit() + " for bodies" + SETTING);
            }
            lentBytes += wantedBytes - hasBytes;
            bytesByBorrower.put(borrower, otherLoans + wantedBytes);
        }

        synchronized void takeBack(String borrower, long bytes) {
            lentBytes -= bytes;
            bytesByBorrower.computeIfPresent(borrower, (unused, lent) -> lent == bytes ? null : lent - bytes);
        }
    }

    /** What one request has borrowed. */
    public final class Loan {
        private final ServerWebExchange exchange;
        private String borrower = "";
        private Pool pool = small;
        private long bytes;
        private boolean over;

        private Loan(ServerWebExchange exchange) {
            this.exchange = exchange;
        }

        /** Raises the loan to this much, or throws: 429 if other loans are in the way, 413 if it could never be. */
        public synchronized void raiseTo(long wantedBytes) {
            if (over || wantedBytes <= bytes) {
                return;
            }
            Pool next = wantedBytes <= SMALL_BYTES ? small : large;
            if (wantedBytes > next.sizeBytes) {
                throw ApiProblem.tooLarge("the body takes more memory than the limit of " + limit() + SETTING);
            }
            if (!next.equals(pool)) {
                giveBack();
                pool = next;
            }
            if (bytes == 0) {
                borrower = exchange.getAttributeOrDefault(BORROWER, "");
            }
            try {
                pool.lend(borrower, bytes, wantedBytes);
            } catch (ApiProblem refused) {
                giveBack();
                throw refused;
            }
            bytes = wantedBytes;
        }

        private synchronized void end() {
            over = true;
            giveBack();
        }

        private void giveBack() {
            if (bytes > 0) {
                pool.takeBack(borrower, bytes);
                bytes = 0;
            }
        }
    }

    BodyMemory(LimitSettings limits) {
        large = new Pool(limits.bodyMemoryBytes());
        small = new Pool(Math.max(SMALL_BYTES, limits.bodyMemoryBytes() / 4));
    }

    /** Says whose share the request's loan counts against. */
    public static void chargeTo(String subject, ServerWebExchange exchange) {
        exchange.getAttributes().put(BORROWER, subject);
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

    private String limit() {
        return (large.sizeBytes >> 20) + " MiB";
    }
}
