package dev.federation.server.control;

import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.queue.Accounts;
import dev.federation.server.scheduling.queue.NamespaceTerms;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The namespaces' quotas and weights, and what they use. */
public final class Namespaces {
    private final Accounts accounts;
    private final Census census;
    private final WorkQueue queue;
    private final Journal journal;

    /**
     * A namespace now.
     *
     * @param used what the pods of its placed workloads request, bound or not
     * @param waiting how many of its workloads wait, for whatever reason
     */
    public record Account(NamespaceTerms terms, Resources used, int waiting) {}

    Namespaces(Accounts accounts, Census census, WorkQueue queue, Journal journal) {
        this.accounts = accounts;
        this.census = census;
        this.queue = queue;
        this.journal = journal;
    }

    public void restore(NamespaceTerms terms) {
        accounts.set(terms);
    }

    /** What is placed stays, even if it is over the new quota. */
    public Account change(String namespace, UnaryOperator<NamespaceTerms> change) {
        NamespaceTerms terms = change.apply(accounts.terms(namespace));
        accounts.set(terms);
        journal.agreed(terms);
        queue.wakeNamespace(namespace);
        return account(namespace);
    }

    public Account account(String namespace) {
        return new Account(accounts.terms(namespace), accounts.used(namespace), census.pendingIn(namespace));
    }

    /** Those that have terms, use anything or wait, in the order of their names. */
    public List<Account> all() {
        return Stream.concat(accounts.namespaces().stream(), census.namespacesThatWait())
                .distinct()
                .sorted()
                .map(this::account)
                .toList();
    }
}
