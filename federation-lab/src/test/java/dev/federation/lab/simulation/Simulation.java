package dev.federation.lab.simulation;

import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.CheckRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** One seed: a server, members and users on one timeline, first with faults and then without. */
final class Simulation {
    static final List<String> CLUSTERS = List.of("a", "b", "c");

    private static final int FAULTY_SECONDS = 90;
    private static final int SECONDS_TO_SETTLE = 1200;
    private static final int SECONDS_BETWEEN_LOOKS = 7;
    private static final int SECONDS_BETWEEN_SNAPSHOTS = 3;
    private static final int STEPS_SHOWN = 60;

    final Random random;
    final Sabotage sabotage;
    final Clock clock = new Clock(this::stepped);
    final SimulatedDatabase database = new SimulatedDatabase();
    final List<Site> sites = new ArrayList<>();
    final Demand demand = new Demand(this);
    final Restores restores = new Restores(this);
    final List<Promise> promises = Promise.all(this);

    /** Those of all events and states, {@code KeptRoom} once room was kept, and {@code CheckJob} once one ran. */
    final Set<String> reasons = new TreeSet<>();

    final SimulatedServer server;
    final Users users;
    final Faults faults;

    private final Operators operators;
    private final long seed;
    private final List<Entry> trace = new ArrayList<>();
    private long checkedAtMillis;

    private record Entry(long millis, String what) {}

    Simulation(long seed, Sabotage sabotage) {
        this.seed = seed;
        this.sabotage = sabotage;
        // The first draws of neighbouring seeds would be alike.
        random = new Random(new SplittableRandom(seed).nextLong());
        server = new SimulatedServer(this);
        users = new Users(this);
        faults = new Faults(this);
        operators = new Operators(this);
    }

    /** Throws {@link Broken}, with all that is needed to look into it. */
    Simulation run() {
        try {
            setUp();
            for (int second = 0; second < FAULTY_SECONDS; second++) {
                sites.forEach(Site::tempt);
                restores.tempt();
                operators.act();
                while (random.nextInt(4) == 0) {
                    clock.after(random.nextInt(random.nextBoolean() ? 50 : 1000), users::act);
                }
                passASecond();
            }
            faults.stop();
            if (sites.stream().anyMatch(Site::isSilent)) {
                for (long second = 0;
                        second < SimulatedServer.SETTINGS.lostAfter().toSeconds();
                        second++) {
                    passASecond();
                }
                settle(Settlement.DESPITE_SILENCE);
                sites.forEach(Site::speakAgain);
            }
            settle(Settlement.NAME);
            return this;
        } catch (Broken broken) {
            throw explained(broken.promise, broken);
        } catch (RuntimeException thrown) {
            throw explained("NothingThrows", thrown);
        }
    }

    void note(String what) {
        trace.add(new Entry(clock.elapsedMillis(), what));
    }

    /** Equal for runs in which the same happened at the same times. */
    int fingerprint() {
        return trace.toString().hashCode();
    }

    /** All that has happened so far, a line for each step. */
    Stream<String> steps() {
        return trace.stream()
                .map(entry -> String.format(Locale.ROOT, "%9.3f  %s", entry.millis() / 1000.0, entry.what()));
    }

    Site site(String name) {
        return sites.stream().filter(site -> site.name.equals(name)).findFirst().orElseThrow();
    }

    Optional<Attempt> committed(Site site, AttemptId id) {
        return database.find(id.workload())
                .flatMap(workload -> workload.existingIn(site.name))
                .filter(attempt -> attempt.number() == id.number());
    }

    private void setUp() {
        operators.found();
        // The owner's pod has the name of a workload's.
        sites.get(0).member.create(ResourceType.POD, Users.FIRST, Bundles.localPod("w0"));
        server.start();
        server.tell(plane -> {
            for (String namespace : Users.NAMESPACES) {
                List.of(
                                new CheckRule(Users.CHECK, CheckType.EXTERNAL, false, new UUID(1, 0)),
                                new CheckRule(Users.JOB_CHECK, CheckType.JOB, false, new UUID(2, 0)))
                        .forEach(rule -> plane.checks().define(new CheckDefinition(namespace, rule, "", "")));
            }
        });
        operators.attend();
        clock.pass(1000);
        faults.begin();
    }

    private void settle(String promise) {
        note("waiting for " + promise);
        Settlement settlement = new Settlement(this);
        int calmLooks = 0;
        for (int second = 0; calmLooks < 2; second += SECONDS_BETWEEN_LOOKS) {
            for (int i = 0; i < SECONDS_BETWEEN_LOOKS; i++) {
                passASecond();
            }
            Optional<String> unrest = settlement.unrest();
            calmLooks = unrest.isEmpty() ? calmLooks + 1 : 0;
            if (unrest.isPresent() && second > SECONDS_TO_SETTLE) {
                throw new Broken(promise, unrest.get());
            }
        }
    }

    private void passASecond() {
        users.attend();
        operators.attend();
        restores.attend();
        server.survey();
        sites.forEach(Site::autoscale);
        if (clock.elapsedMillis() / 1000 % SECONDS_BETWEEN_SNAPSHOTS == 0) {
            server.storeSnapshots();
        }
        clock.pass(1000);
    }

    private void stepped() {
        if (clock.elapsedMillis() > checkedAtMillis) {
            checkedAtMillis = clock.elapsedMillis();
            promises.forEach(Promise::timePassed);
        }
    }

    private Broken explained(String promise, Throwable cause) {
        StringBuilder text = new StringBuilder("Seed " + seed + " breaks " + promise + ": " + cause.getMessage());
        steps().skip(Math.max(0, trace.size() - STEPS_SHOWN))
                .forEach(step -> text.append('\n').append(step));
        text.append("\nTo replay it: mvn verify -pl federation-lab -am -Dquick -Dtest=None")
                .append(" -Dit.test='SimulationIT#everySeed*' -Dsimulation.seeds=1 -Dsimulation.first=" + seed);
        Broken broken = new Broken(promise, text.toString());
        broken.initCause(cause);
        return broken;
    }
}
