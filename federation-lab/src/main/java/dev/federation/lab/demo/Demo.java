package dev.federation.lab.demo;

import dev.federation.lab.process.Directories;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** The demo's process: its arguments, its exit code, and its end on a signal. */
public final class Demo {
    private Demo() {}

    /** {@code ./demo} has checked the arguments: the repository, whether to run once, and any contexts. */
    public static void main(String[] arguments) {
        Path logs = Directories.temporary("demo");
        System.setProperty("demo.logs", logs.toString());
        System.setProperty("logback.configurationFile", "demo-logback.xml");

        // A signal only asks: the main thread then undoes what it has done, in order.
        StoppableWaiter waiter = new StoppableWaiter();
        CompletableFuture<Boolean> tidy = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!tidy.isDone()) {
                System.out.println("\nStopping.");
                waiter.end();
                tidy.join();
            }
        }));
        boolean worked;
        try {
            worked = run(arguments, logs, waiter);
        } finally {
            tidy.complete(true);
        }
        // After a signal this blocks, and the JVM exits with that signal's code.
        System.exit(worked ? 0 : 1);
    }

    private static boolean run(String[] arguments, Path logs, StoppableWaiter waiter) {
        List<String> contexts = List.of(arguments).subList(2, arguments.length);
        try (DemoFleet fleet =
                        contexts.isEmpty() ? new SimulatedDemoFleet() : new RealDemoFleet(contexts, System.getenv());
                DemoSteps steps = new DemoSteps(Path.of(arguments[0]), fleet, logs, waiter)) {
            steps.start();
            steps.placeExamples();
            if (!Boolean.parseBoolean(arguments[1])) {
                steps.stayUp();
            }
        } catch (StoppableWaiter.Ended stopped) {
            // What could not be undone on the way out is the user's to know.
            complain(stopped.getSuppressed());
        } catch (RealDemoFleet.UnusableContext e) {
            complain(e);
            Directories.delete(logs);
            return false;
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Demo.class).error("The demo failed", e);
            complain(e);
            complain(e.getSuppressed());
            System.err.println("The logs are in " + logs);
            return false;
        }
        Directories.delete(logs);
        return true;
    }

    private static void complain(Throwable... failures) {
        for (Throwable failure : failures) {
            System.err.println("demo: " + failure.getMessage());
        }
    }
}
