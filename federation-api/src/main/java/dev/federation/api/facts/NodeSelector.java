package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.List;

/**
 * The nodes that a pod asks for.
 *
 * @param labels its {@code nodeSelector}
 * @param terms its required node affinity, of which one term must match; empty if it has none
 */
public record NodeSelector(LabelSelector labels, List<Term> terms) {
    public static final NodeSelector ANY = new NodeSelector(LabelSelector.EVERYTHING, List.of());

    public NodeSelector {
        requireNonNull(labels);
        terms = List.copyOf(terms);
    }

    public boolean matches(NodeFact node) {
        return labels.matches(node.labels())
                && (terms.isEmpty() || terms.stream().anyMatch(term -> term.matches(node)));
    }

    /** Conditions on a node's labels and on its name. A term with neither matches no node. */
    public record Term(LabelSelector labels, List<Requirement> names) {
        public Term {
            requireNonNull(labels);
            names = List.copyOf(names);
        }

        boolean matches(NodeFact node) {
            return !(labels.requirements().isEmpty() && names.isEmpty())
                    && labels.matches(node.labels())
                    && names.stream().allMatch(name -> name.accepts(node.name()));
        }
    }
}
