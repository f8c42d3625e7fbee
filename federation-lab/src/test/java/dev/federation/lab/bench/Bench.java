package dev.federation.lab.bench;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Runs the benchmarks that it is named, or all. It is no test: {@code ./bench} starts it. */
public final class Bench {

    private Bench() {}

    interface Benchmark {
        void run(Workbench bench) throws Exception;
    }

    /** The arguments are the repository, the trace's directory or an empty one, and then names. */
    public static void main(String[] arguments) {
        Map<String, Benchmark> all = new LinkedHashMap<>();
        all.put("overhead", new Overhead());
        all.put("decisions", new Decisions());
        all.put("throughput", new Throughput());
        all.put("fleet", new LargeFleet());
        all.put("idle", new Idle());
        all.put("backlog", new Backlog());
        all.put("history", new History());
        all.put("spread", new SpreadReplicas());
        all.put("neighbours", new Neighbours());
        if (!arguments[1].isEmpty()) {
            all.put("trace", new TraceReplay(Path.of(arguments[1])));
        }
        List<String> names = List.of(arguments).subList(2, arguments.length);
        for (String name : names) {
            if (!all.containsKey(name)) {
                System.err.println(
                        name.equals("trace")
                                ? "bench: trace needs --trace DIRECTORY"
                                : "bench: there is no benchmark " + name + "; there are " + all.keySet());
                System.exit(2);
            }
        }
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        System.out.println(Workbench.hardware());
        boolean allRan = true;
        for (String name : names.isEmpty() ? all.keySet() : names) {
            allRan &= run(name, all.get(name), Path.of(arguments[0]));
        }
        System.exit(allRan ? 0 : 1);
    }

    private static boolean run(String name, Benchmark benchmark, Path repository) {
        System.out.println("\n== " + name);
        Workbench bench = new Workbench(repository, name);
        try (bench) {
            benchmark.run(bench);
            return true;
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.err.println("bench: " + name + " failed. The logs are in " + bench.logs);
            return false;
        }
    }
}
