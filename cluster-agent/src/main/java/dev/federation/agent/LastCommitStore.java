package dev.federation.agent;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.Backoff;
import dev.federation.api.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the number of the last server commit that the agent has heard of, for each federation. A server whose database
 * lacks that commit knows that it was restored. The numbers are kept in a ConfigMap, or only in memory while the
 * cluster refuses that. Used only on the loop.
 */
final class LastCommitStore {
    private static final Logger LOG = LoggerFactory.getLogger(LastCommitStore.class);
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");
    private static final int MAX_FEDERATIONS = 16;
    private static final int TRIES = 5;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final StateConfigMap configMap;
    private final Map<String, Long> numbers = new LinkedHashMap<>();

    /** The merge patch of the ConfigMap's data that is still to be sent. */
    private final ObjectNode unsent = Json.MAPPER.createObjectNode();

    private final Deque<Waiting> waiting = new ArrayDeque<>();

    /** Counters of changes to the numbers: all so far, those that orders must wait for, and those in the ConfigMap. */
    private long changes;

    private long required;
    private long stored;
    private boolean writing;

    /** Whether the last read or write of the ConfigMap failed. If so, tasks run without waiting for a write. */
    private boolean failing;

    private Instant nextWrite = Instant.MIN;

    private record Waiting(long change, Runnable task) {}

    LastCommitStore(AgentLoop loop, KubeApi kubeApi, StateConfigMap configMap) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.configMap = configMap;
    }

    /** Reads the numbers that an earlier process stored, and then runs the task, even if the read failed. */
    void load(Runnable then) {
        call(
                () -> kubeApi.get(CONFIG_MAP, configMap.namespace(), configMap.name()),
                found -> {
                    found.ifPresent(map -> map.path("data").forEachEntry(this::read));
                    dropOldest();
                    then.run();
                },
                failure -> {
                    failed(failure);
                    then.run();
                });
    }

    Map<String, Long> all() {
        return Map.copyOf(numbers);
    }

    /**
     * Replaces the federation's number, even by a lower one: the server checks the agent's number for a restore before
     * it sends its own.
     *
     * @param ordersFollow whether {@link #runWhenStored} must wait until this number is stored
     */
    void record(String federationId, long commit, boolean ordersFollow) {
        if (!Long.valueOf(commit).equals(numbers.put(federationId, commit))) {
            unsent.put(federationId, Long.toString(commit));
            changes++;
            dropOldest();
        }
        if (ordersFollow) {
            required = changes;
        }
        write();
    }

    /**
     * Runs the task, in order of arrival, once the number that it depends on is stored. Otherwise an agent could act on
     * a commit, crash, and no longer know that commit.
     */
    void runWhenStored(Runnable task) {
        waiting.addLast(new Waiting(required, task));
        runWaitingTasks();
    }

    /** Drops the waiting tasks, because the connection that brought their messages has ended. */
    void dropWaiting() {
        waiting.clear();
    }

    private void read(String federationId, JsonNode number) {
        if (number.asString("").matches("[1-9]\\d{0,17}")) {
            numbers.put(federationId, Long.parseLong(number.asString()));
        }
    }

    private void dropOldest() {
        while (numbers.size() > MAX_FEDERATIONS) {
            String oldest = numbers.entrySet().stream()
                    .min(Map.Entry.comparingByValue())
                    .orElseThrow()
                    .getKey();
            numbers.remove(oldest);
            unsent.putNull(oldest);
        }
    }

    private void write() {
        if (writing || stored == changes || loop.now().isBefore(nextWrite)) {
            return;
        }
        writing = true;
        long change = changes;
        ObjectNode data = unsent.deepCopy();
        call(
                () -> store(data),
                unused -> {
                    writing = false;
                    failing = false;
                    stored = change;
                    if (stored == changes) {
                        unsent.removeAll();
                    }
                    write();
                    runWaitingTasks();
                },
                failure -> {
                    writing = false;
                    failed(failure);
                    runWaitingTasks();
                });
    }

    /** Blocks. Uses a patch, because another federation's agent may have its own entry in the same ConfigMap. */
    private ObjectNode store(ObjectNode data) {
        ObjectNode patch = Json.MAPPER.createObjectNode().set("data", data);
        try {
            return kubeApi.patch(CONFIG_MAP, configMap.namespace(), configMap.name(), patch);
        } catch (KubeApiException e) {
            if (!e.notFound()) {
                throw e;
            }
        }
        ObjectNode document =
                Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "ConfigMap");
        document.putObject("metadata").put("name", configMap.name());
        document.set("data", data.deepCopy().removeNulls());
        return kubeApi.create(CONFIG_MAP, configMap.namespace(), document);
    }

    private void runWaitingTasks() {
        while (!waiting.isEmpty() && (failing || waiting.getFirst().change() <= stored)) {
            waiting.removeFirst().task().run();
        }
    }

    private void failed(RuntimeException failure) {
        if (!failing) {
            LOG.warn(
                    "Cannot keep the number of the server's last commit in ConfigMap {}/{}, so a restart of this"
                            + " agent forgets it: {}",
                    configMap.namespace(),
                    configMap.name(),
                    failure.getMessage());
        }
        failing = true;
        nextWrite = loop.now().plus(PAUSE_AFTER_FAILURE);
    }

    /** Makes a blocking call off the loop, and retries it a few times after a transient failure. */
    private <T> void call(Supplier<T> call, Consumer<T> done, Consumer<RuntimeException> failed) {
        Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(1), loop.random());
        callWithRetries(call, done, failed, backoff, TRIES);
    }

    private <T> void callWithRetries(
            Supplier<T> call, Consumer<T> done, Consumer<RuntimeException> failed, Backoff backoff, int triesLeft) {
        loop.offload(() -> {
            try {
                T result = call.get();
                loop.post(() -> done.accept(result));
            } catch (RuntimeException e) {
                loop.post(() -> {
                    if (triesLeft > 1 && e instanceof KubeApiException answer && answer.isTransient()) {
                        loop.postAfter(
                                backoff.next(), () -> callWithRetries(call, done, failed, backoff, triesLeft - 1));
                    } else {
                        failed.accept(e);
                    }
                });
            }
        });
    }
}
