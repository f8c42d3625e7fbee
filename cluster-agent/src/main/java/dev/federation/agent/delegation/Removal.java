package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Deletes named objects that carry our marks, and nothing else. */
final class Removal {
    private final Pass pass;
    private final Site site;
    private final List<ObjectRef> runnables;
    private final List<ObjectRef> companions;

    Removal(Pass pass, List<ObjectRef> objects) {
        this.pass = pass;
        this.site = pass.site();
        this.runnables =
                objects.stream().filter(ref -> RunnableKind.of(ref).isPresent()).toList();
        this.companions =
                objects.stream().filter(ref -> RunnableKind.of(ref).isEmpty()).toList();
    }

    /** Returns once the objects and their pods are gone. */
    void removeAll() {
        removeObjects();
        // Bare Pods have just been read.
        Set<String> controllers = runnables.stream()
                .filter(ref -> !ref.kind().equals("Pod"))
                .map(ObjectRef::id)
                .collect(Collectors.toSet());
        if (!controllers.isEmpty()) {
            awaitPods(controllers);
        }
    }

    /** Returns once the runnables are gone and the companions are deleted, or left to their other users. */
    void removeObjects() {
        List<ObjectRef> deleted =
                runnables.stream().filter(ref -> delete(ref, pass::owns)).toList();
        companions.forEach(this::removeCompanion);
        for (ObjectRef ref : deleted) {
            if (find(ref).filter(pass::owns).isPresent()) {
                throw new NotYet(ref + " is still being deleted");
            }
        }
    }

    /** Returns once the attempt has none. */
    static void removeStandIns(Pass pass) {
        List<SeenStandIn> standIns = pass.standIns();
        for (SeenStandIn standIn : standIns) {
            pass.proceed();
            pass.site().delete(ResourceType.POD, standIn.metadata());
        }
        if (!standIns.isEmpty() && !pass.standIns().isEmpty()) {
            throw new NotYet("stand-ins are still being deleted");
        }
    }

    private void removeCompanion(ObjectRef ref) {
        site.companions().leave(pass, ref);
        if (!Documents.isClaim(ref) && !ref.isNamespace()) {
            site.companions().changeIfAlone(pass.attempt(), pass.namespace(), ref, () -> {
                delete(ref, found -> found.federation().equals(site.federationId()));
                site.companions().deleted(pass.namespace(), ref);
            });
        }
    }

    private boolean delete(ObjectRef ref, Predicate<Metadata> ours) {
        pass.requireNoCreateOvertaken(ref);
        Optional<Metadata> found = find(ref).filter(ours);
        if (found.isEmpty()) {
            pass.requireNoCreateUnderWay(ref);
            return false;
        }
        pass.proceed();
        if (companions.contains(ref)) {
            site.companions().deleting(pass.namespace(), ref, found.get().uid());
        }
        site.delete(site.catalog().get().find(ref).orElseThrow(), found.get());
        return true;
    }

    private Optional<Metadata> find(ObjectRef ref) {
        Catalog catalog = site.catalog().get();
        try {
            return catalog.find(ref).flatMap(type -> pass.read(type, ref)).map(Metadata::of);
        } catch (Refused e) {
            // We cannot have created what we cannot even name or read. A runnable that we may create, we must see.
            boolean forbidden = e.refusal().reason().equals("Forbidden");
            if (forbidden && runnables.contains(ref) && catalog.allows(pass.namespace(), ref)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void awaitPods(Set<String> controllers) {
        int left = 0;
        for (SeenPod pod : pass.pods()) {
            boolean orphan = pod.metadata().controllerUid().isEmpty();
            // A withdrawal orphans a Job's pods. Any other orphan was set free by someone, and is theirs now.
            if (controllers.contains(pod.runnable()) && (!orphan || pod.isOf(RunnableKind.JOB))) {
                if (orphan) {
                    pass.proceed();
                    site.delete(ResourceType.POD, pod.metadata());
                }
                left++;
            }
        }
        if (left > 0) {
            throw new NotYet(left + " pods are still being deleted");
        }
    }
}
