package dev.federation.server.limits;

import dev.federation.server.problem.ApiProblem;
import dev.federation.server.settings.LimitSettings;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Lends each request memory for its body, until it is answered. Small bodies have a pool of their own, so that large
 * ones keep no ordinary request out.
 */
@Component
@Order(1)
public final class BodyMemory implements WebFilter {
    private static final String SETTING = " (federation.limits.body-memory)";
    private static final long SMALL_BYTES = 256 << 10;

    private final Pool large;
    private final Pool small;

    private static final class Pool {
        final long sizeBytes;
        final AtomicLong lentBytes = new AtomicLong();

        Pool(long sizeBytes) {
            this.sizeBytes = sizeBytes;
        }

        boolean tryLend(long bytes) {
            return lentBytes.getAndUpdate(lent -> lent + bytes > sizeBytes ? lent : lent + bytes) + bytes <= sizeBytes;
        }
    }

    /** What one request has borrowed. */
    public final class Loan {
        private Pool pool = small;
        private long bytes;
        private boolean over;

        /** Raises the loan to this much, or throws: 429 if others have the memory, 413 if there never is as much. */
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
            if (!pool.tryLend(wantedBytes - bytes)) {
                giveBack();
                throw ApiProblem.tooMany(
                        "other requests' bodies leave too little of the " + limit() + " for bodies" + SETTING);
            }
            bytes = wantedBytes;
        }

        private synchronized void end() {
            over = true;
            giveBack();
        }

        private void giveBack() {
            pool.lentBytes.addAndGet(-bytes);
            bytes = 0;
        }
    }

    BodyMemory(LimitSettings limits) {
        large = new Pool(limits.bodyMemoryBytes());
        small = new Pool(Math.max(SMALL_BYTES, limits.bodyMemoryBytes() / 4));
    }

    public static Loan loanOf(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(Loan.class.getName());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.using(
                Loan::new,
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
